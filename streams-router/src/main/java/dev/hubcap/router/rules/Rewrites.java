package dev.hubcap.router.rules;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hubcap.api.RowTransformer;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.RuleException;
import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.TableVersion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The values that one direction's rules work out from a row: masked, added and transformed ones.
 */
final class Rewrites {
  private final Scope scope;
  private final List<Step> steps = new ArrayList<>();
  private final List<TableVersion.Column> columns = new ArrayList<>();

  /** Adds the values of its columns, in their order. */
  private interface Step {
    void run(Row row, List<@Nullable String> values);
  }

  /** The function says which column an added one is. */
  Rewrites(
      List<FlowRule> rules,
      Scope scope,
      BiFunction<String, FlowRule.Added, TableVersion.Column> addedColumn,
      Function<FlowRule.Transformer, RowTransformer> transformers) {
    this.scope = scope;
    for (FlowRule rule : rules) {
      rule.columns()
          .mask()
          .forEach(
              (name, text) ->
                  scope
                      .places(name)
                      .forEach(place -> mask(rule.place() + ".mask." + name, text, place)));
      new TreeMap<>(rule.columns().add())
          .forEach(
              (name, added) -> {
                TableVersion.Column column = addedColumn.apply(name, added);
                Expression value =
                    Expression.value(
                        rule.place() + ".add-columns." + name, added.value(), scope, column.type());
                columns.add(column);
                steps.add((row, values) -> values.add(value.textOf(row, column.type())));
              });
      FlowRule.Transformer named = rule.columns().transformer();
      if (named != null) {
        transform(rule.place(), named, transformers.apply(named));
      }
    }
  }

  /** A column comes again where a later rule rewrites it too, and that one counts. */
  List<TableVersion.Column> columns() {
    return columns;
  }

  /** A value for each of {@link #columns}. All are worked out from the row as it came. */
  Row of(Row row) {
    List<@Nullable String> values = new ArrayList<>();
    steps.forEach(step -> step.run(row, values));
    return Row.build(
        values.size(),
        place -> values.get(place) == null ? null : values.get(place).getBytes(UTF_8));
  }

  private void mask(String label, String text, int place) {
    TableVersion.Column column = scope.version().columns().get(place);
    Expression mask = Expression.value(label, text, scope, column.type());
    columns.add(column);
    steps.add(
        (row, values) -> {
          try {
            values.add(mask.textOf(row, column.type()));
          } catch (RuleException e) {
            if (row.value(place) != null) {
              throw e;
            }
            values.add(null); // As in SQL, what is worked out from NULL is NULL.
          }
        });
  }

  private void transform(String label, FlowRule.Transformer named, RowTransformer transformer) {
    List<String> answered = new ArrayList<>();
    for (String name : named.columns()) {
      for (int place : scope.places(name)) {
        answered.add(name);
        columns.add(scope.version().columns().get(place));
      }
    }
    Map<String, Integer> names = scope.names();
    TableName table = scope.bound().name();
    String failure = "%s on %s: %s ".formatted(label, scope.version().name(), named.className());
    steps.add(
        (row, values) -> {
          Map<String, @Nullable String> given = new LinkedHashMap<>();
          names.forEach((name, place) -> given.put(name, row.text(place)));
          Map<String, @Nullable String> answer;
          try {
            synchronized (transformer) {
              answer = transformer.transform(table.schema(), table.table(), given, scope.vars());
            }
          } catch (RuntimeException | LinkageError | StackOverflowError | AssertionError e) {
            throw new RuleException(failure + "threw " + e.getClass().getName() + ".", e);
          }
          for (String name : answered) {
            if (answer == null || !answer.containsKey(name)) {
              throw new RuleException(failure + "gave no value for " + name + ".", null);
            }
            values.add(answer.get(name));
          }
        });
  }
}
