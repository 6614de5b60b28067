package dev.hubcap.miner.replay;

import dev.hubcap.databases.replay.ReplaySql;
import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.miner.filter.Filter;
import dev.hubcap.miner.filter.Selector;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import dev.hubcap.schemas.records.Change;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Refuses a filter that takes a partitioned table without a partition, whose rows would be left out
 * unseen. History names a parent only in DDL, so the database that runs the SQL is asked as well.
 */
final class Partitions {
  private Partitions() {}

  /** SQL that fails for such a filter. Empty for one that names nothing. */
  static String check(Filter filter, ReplaySql sql) {
    return filter.schemas().isEmpty() && filter.tables().isEmpty()
        ? ""
        : sql.requirePartitions(spellings(filter.schemas()), spellings(filter.tables()));
  }

  private static List<String> spellings(List<String> globs) {
    return globs.stream()
        .flatMap(glob -> Stream.of(glob, Selector.unquoted(glob)))
        .distinct()
        .toList();
  }

  static void require(MinedChange change, Selector selector, ReplaySql sql) {
    if (!(change.change() instanceof Change.Ddl ddl)) {
      return;
    }
    for (int place = 0; place < ddl.steps().size(); place++) {
      TableVersion table = change.tables().get(place);
      Optional<TableName> parent =
          selector.selects(table)
              ? Optional.empty()
              : sql.partitionedTable(ddl.steps().get(place)).filter(selector::selects);
      if (parent.isPresent()) {
        throw new BadRequestException(
            "The filter takes table %s without its partition %s, which SCN %d shows. Let it take all the partitions too, or name some and not the parent."
                .formatted(parent.get(), table.name(), change.scn()));
      }
    }
  }
}
