package dev.hubcap.router.rules;

import static java.util.Objects.requireNonNull;

import dev.hubcap.router.conflict.TableGlob;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.Tag;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one direction's rules let through of a table. */
final class Filter {
  private final List<Test> conditions = new ArrayList<>();
  private final List<FlowRule> skipping = new ArrayList<>();
  private final Map<FlowRule, Expression> whens = new HashMap<>();

  private record Test(FlowRule rule, Expression expression) {}

  Filter(List<FlowRule> rules, Scope scope) {
    for (FlowRule rule : rules) {
      if (rule.where() != null) {
        conditions.add(
            new Test(rule, Expression.condition(rule.place() + ".where", rule.where(), scope)));
      }
      if (!rule.skip().isEmpty()) {
        skipping.add(rule);
      }
      if (rule.when() != null) {
        whens.put(rule, Expression.condition(rule.place() + ".when", rule.when(), scope));
      }
    }
  }

  boolean hasConditions() {
    return !conditions.isEmpty();
  }

  /** The row, or null if it fails a condition. */
  @Nullable Row select(@Nullable Row row) {
    for (Test test : conditions) {
      if (row != null && isFor(test.rule(), row) && !test.expression().holdsOf(row)) {
        return null;
      }
    }
    return row;
  }

  /** Without a row, only the rules count that hold for all rows. */
  boolean skips(Operation operation, @Nullable Tag userTag, @Nullable Row row) {
    for (FlowRule rule : skipping) {
      Expression when = whens.get(rule);
      if (rule.skip().contains(operation)
          && rule.holdsUnder(userTag)
          && (row == null
              ? when == null
              : isFor(rule, row) && (when == null || when.holdsOf(row)))) {
        return true;
      }
    }
    return false;
  }

  /** Whether any rule skips the operation, for some rows or under some tag. */
  boolean maySkip(Operation operation) {
    return skipping.stream().anyMatch(rule -> rule.skip().contains(operation));
  }

  /** Whether the operation is skipped for this row, under some tag or none. */
  boolean maySkip(Operation operation, Row row) {
    return skipping.stream()
        .anyMatch(
            rule ->
                skips(
                    operation,
                    rule.tag() == null ? null : Tag.ofBytes(HexFormat.of().parseHex(rule.tag())),
                    row));
  }

  private static boolean isFor(FlowRule rule, Row row) {
    return rule.event() == null || TableGlob.matches(rule.event(), requireNonNull(row.text(0)));
  }
}
