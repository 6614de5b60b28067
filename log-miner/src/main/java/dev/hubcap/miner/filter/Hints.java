package dev.hubcap.miner.filter;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.hubcap.miner.KeyText;
import dev.hubcap.miner.MinedChange;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says what a search could not judge, and which of its values met nothing, as a slip would. */
final class Hints {
  private static final int FEW_NAMES = 8;

  private final Filter filter;
  private final Collection<Plan> plans;
  private final Collection<Plan> plansOfRows;
  private final Set<String> origins = new HashSet<>();
  private final Set<String> users = new HashSet<>();
  private long withoutUser;
  private boolean foundKey;
  private @Nullable String otherKey;

  /** Takes views of the plans, which fill as the search goes on. */
  Hints(Filter filter, Collection<Plan> plans, Collection<Plan> plansOfRows) {
    this.filter = filter;
    this.plans = plans;
    this.plansOfRows = plansOfRows;
  }

  void noteInRange(MinedChange change) {
    if (!filter.origins().isEmpty()) {
      origins.add(change.transaction().origin());
    }
  }

  /** Takes a change that has passed every criterion but the user. */
  void noteUser(MinedChange change) {
    if (filter.users().isEmpty() || change.transaction().isRouters()) {
      return;
    }
    if (change.user() == null) {
      withoutUser++;
    } else {
      users.add(change.user());
    }
  }

  void noteKey(MinedChange change, boolean matches) {
    foundKey |= matches;
    if (!matches && otherKey == null) {
      otherKey = KeyText.of(change.table(), change.key());
    }
  }

  List<String> all() {
    List<String> hints = new ArrayList<>();
    unmet("origin", filter.origins(), origins).ifPresent(hints::add);
    unmet("user", filter.users(), users).ifPresent(hints::add);
    if (withoutUser > 0) {
      hints.add(
          String.format(
              Locale.ROOT,
              "--user: left out %,d with no user on record. See replicate.record-user in docs/users.md.",
              withoutUser));
    }
    unmetTables().ifPresent(hints::add);
    misfit().ifPresentOrElse(hints::add, () -> passedOver().ifPresent(hints::add));
    if (!foundKey && otherKey != null) {
      hints.add(
          "--key: no changed row in this range has that key. Give values as PostgreSQL prints them, without quotes, as in "
              + otherKey);
    }
    return hints;
  }

  private static Optional<String> unmet(String option, Set<String> wanted, Set<String> met) {
    List<String> unmet = wanted.stream().filter(value -> !met.contains(value)).sorted().toList();
    return unmet.isEmpty() || met.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "--%1$s %2$s: no change has that %1$s. These have changes: %3$s."
                .formatted(option, String.join(", ", unmet), few(met.stream())));
  }

  private Optional<String> unmetTables() {
    List<String> unmet =
        filter.tables().stream()
            .filter(name -> plansOfRows.stream().noneMatch(plan -> plan.namedBy().contains(name)))
            .toList();
    if (plansOfRows.isEmpty() || (unmet.isEmpty() && plansOfRows.stream().anyMatch(Plan::named))) {
      return Optional.empty();
    }
    return Optional.of(
        "No table of that exact name (%s) has changed rows in this range. A partition goes by its own name. These have: %s."
            .formatted(
                few((unmet.isEmpty() ? filter.schemas() : unmet).stream()),
                names(plansOfRows.stream())));
  }

  /** Without --table, only a table that fits at another time was surely meant. */
  private Optional<String> passedOver() {
    Set<String> fitting =
        plans.stream()
            .filter(plan -> plan.fits(filter))
            .map(plan -> plan.table().id())
            .collect(toSet());
    List<Plan> unfit =
        plansOfRows.stream()
            .filter(plan -> plan.named() && !plan.fits(filter))
            .filter(plan -> !filter.tables().isEmpty() || fitting.contains(plan.table().id()))
            .toList();
    return unfit.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "Left out changes to %s, which then %s."
                .formatted(
                    names(unfit.stream()),
                    unfit.stream()
                        .map(
                            plan ->
                                plan.lacksColumn(filter)
                                    ? "lacked a column of --where"
                                    : "had no key that --key fits")
                        .distinct()
                        .sorted()
                        .collect(joining(" or "))));
  }

  /** Present if the key or the condition fitted none of the tables that were named. */
  Optional<String> misfit() {
    if (plans.stream().anyMatch(plan -> plan.fits(filter))) {
      return Optional.empty();
    }
    return plans.stream()
        .filter(plan -> plan.named() && !plan.table().columns().isEmpty())
        .min(Comparator.comparing(plan -> plan.table().name().toString()))
        .map(this::misfit);
  }

  private String misfit(Plan plan) {
    TableVersion table = plan.table();
    if (plan.lacksColumn(filter)) {
      return "--where names a column that %s does not have in this range. It has %s."
          .formatted(table.name(), String.join(", ", table.columnNames()));
    }
    return table.isBag()
        ? "--key: %s has no key. Use --where.".formatted(table.name())
        : "--key: the key of %s is (%s). Give one value of its type for each column, with commas between."
            .formatted(table.name(), String.join(", ", table.key()));
  }

  private static String names(Stream<Plan> some) {
    return few(some.map(plan -> plan.table().name().toString()));
  }

  private static String few(Stream<String> names) {
    List<String> all = names.distinct().sorted().toList();
    return all.stream().limit(FEW_NAMES).collect(joining(", "))
        + (all.size() > FEW_NAMES ? " and " + (all.size() - FEW_NAMES) + " more" : "");
  }
}
