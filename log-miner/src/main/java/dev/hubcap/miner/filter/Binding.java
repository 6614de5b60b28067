package dev.hubcap.miner.filter;

import dev.hubcap.miner.BadRequestException;
import dev.hubcap.miner.Renames;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.List;
import java.util.Locale;
import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes the tests of a condition for one table version. */
final class Binding {
  private final TableVersion table;
  private final Renames renames;
  private boolean lacksColumn;
  private @Nullable String fault;

  @FunctionalInterface
  private interface Source<T> {
    @Nullable T of(Row row, @Nullable Row before, @Nullable Row after);
  }

  Binding(TableVersion table, Renames renames) {
    this.table = table;
    this.renames = renames;
  }

  /** Null if the table lacks a column. Only one that has them all must also suit the values. */
  @Nullable RowTest finish(RowTest test) {
    if (!lacksColumn && fault != null) {
      throw new BadRequestException(fault);
    }
    return lacksColumn ? null : test;
  }

  RowTest compare(Operand left, Operand right, IntPredicate order) {
    ValueKind kind = kindOf(left, right);
    if (kind == ValueKind.TEXT && order.test(-1) != order.test(1)) {
      requireOrder(left);
      requireOrder(right);
    }
    Source<ValueKind.Value> one = value(left, kind);
    Source<ValueKind.Value> other = value(right, kind);
    return (row, before, after) -> {
      ValueKind.Value first = one.of(row, before, after);
      ValueKind.Value second = other.of(row, before, after);
      return (first == null || second == null)
          ? null
          : (Boolean) order.test(first.compareTo(second));
    };
  }

  /** As text, 9 days would be longer than 10. */
  private void requireOrder(Operand operand) {
    String type = typeOf(operand);
    if (!ValueKind.sortsAsText(type)) {
      fault =
          "--where: the order of type %s, in %s, is not known here. Use =, IN or LIKE, a bare number if it is numeric, or --query."
              .formatted(type, table.name());
    }
  }

  RowTest isNull(Operand operand) {
    Source<String> text = text(operand);
    return (row, before, after) -> text.of(row, before, after) == null;
  }

  RowTest isDistinct(Operand left, Operand right) {
    RowTest differs = compare(left, right, order -> order != 0);
    RowTest bothNull = RowTest.combined(List.of(isNull(left), isNull(right)), false);
    return (row, before, after) -> {
      Boolean answer = differs.test(row, before, after);
      return answer == null ? !Boolean.TRUE.equals(bothNull.test(row, before, after)) : answer;
    };
  }

  RowTest like(Operand operand, String regex, boolean ignoresCase) {
    boolean caseless = ignoresCase || ValueKind.of(typeOf(operand)) == ValueKind.CASELESS;
    Pattern pattern =
        Pattern.compile(
            regex,
            Pattern.DOTALL | (caseless ? Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE : 0));
    Source<String> source = text(operand);
    return (row, before, after) -> {
      String text = source.of(row, before, after);
      return text == null ? null : (Boolean) pattern.matcher(text).matches();
    };
  }

  /** A domain's base type is not on record, so a bare number says that it is numeric. */
  private ValueKind kindOf(Operand left, Operand right) {
    return Stream.of(left, right)
        .map(side -> ValueKind.of(typeOf(side)))
        .filter(kind -> kind != ValueKind.TEXT)
        .findFirst()
        .orElse(isNumber(left) || isNumber(right) ? ValueKind.NUMBER : ValueKind.TEXT);
  }

  private String typeOf(Operand operand) {
    return operand instanceof Operand.Column column && place(column) >= 0
        ? table.columns().get(place(column)).type()
        : "text";
  }

  private static boolean isNumber(Operand operand) {
    return operand instanceof Operand.Literal literal && literal.isNumber();
  }

  private Source<ValueKind.Value> value(Operand operand, ValueKind kind) {
    if (operand instanceof Operand.Literal literal) {
      ValueKind.Value value = literal.text() == null ? null : read(literal.text(), kind);
      return (row, before, after) -> value;
    }
    Source<String> source = text(operand);
    return (row, before, after) -> {
      String text = source.of(row, before, after);
      ValueKind.Value value = text == null ? null : kind.read(text);
      if (text != null && value == null) {
        throw new BadRequestException(
            "--where: column %s of %s holds a value that is not a %s. Compare it with text in single quotes."
                .formatted(((Operand.Column) operand).name(), table.name(), word(kind)));
      }
      return value;
    };
  }

  private ValueKind.@Nullable Value read(String literal, ValueKind kind) {
    ValueKind.Value value = kind.read(literal);
    if (value == null) {
      fault =
          "--where: '%s' is not a %s, as the column of %s is."
              .formatted(literal, word(kind), table.name());
    }
    return value;
  }

  private static String word(ValueKind kind) {
    return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private Source<String> text(Operand operand) {
    if (operand instanceof Operand.Literal literal) {
      return (row, before, after) -> literal.text();
    }
    Operand.Column column = (Operand.Column) operand;
    int place = place(column);
    lacksColumn |= place < 0;
    return switch (column.image()) {
      case EITHER -> (row, before, after) -> row.text(place);
      case OLD -> (row, before, after) -> before == null ? null : before.text(place);
      case NEW -> (row, before, after) -> after == null ? null : after.text(place);
    };
  }

  private int place(Operand.Column column) {
    int folded =
        column.quoted() ? -1 : renames.placeOf(table, column.name().toLowerCase(Locale.ROOT));
    return folded >= 0 ? folded : renames.placeOf(table, column.name());
  }
}
