package dev.hubcap.schemas;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Column values as the database's own exact text, in UTF-8; null is SQL's NULL. Rows are equal only
 * byte for byte. Values are shared, not copied, since one can be very large: nobody changes them.
 */
public final class Row {
  private final byte[][] values;

  private Row(byte[][] values) {
    this.values = values;
  }

  /** Asks for each value once, in order. */
  public static <E extends Exception> Row build(int size, Source<E> source) throws E {
    byte[][] values = new byte[size][];
    for (int column = 0; column < size; column++) {
      values[column] = source.value(column);
    }
    return new Row(values);
  }

  public static Row ofText(@Nullable String... texts) {
    return build(
        texts.length, column -> texts[column] == null ? null : texts[column].getBytes(UTF_8));
  }

  /** Supplies the values of a row that is being built. */
  @FunctionalInterface
  public interface Source<E extends Exception> {
    byte @Nullable [] value(int column) throws E;
  }

  public int size() {
    return values.length;
  }

  public byte @Nullable [] value(int column) {
    return values[column];
  }

  public @Nullable String text(int column) {
    byte[] value = value(column);
    return value == null ? null : new String(value, UTF_8);
  }

  public boolean sameAt(int column, Row other) {
    return Arrays.equals(values[column], other.values[column]);
  }

  /** An equal row that takes less room beside the other, and is quicker to compare with it. */
  public Row sharingValuesWith(Row other) {
    return size() != other.size()
        ? this
        : build(size(), column -> (sameAt(column, other) ? other : this).values[column]);
  }

  /** The given columns, in the given order. */
  public Row select(int[] columns) {
    return build(columns.length, index -> values[columns[index]]);
  }

  public long byteCount() {
    long count = 0;
    for (byte[] value : values) {
      count += value == null ? 0 : value.length;
    }
    return count;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Row row && Arrays.deepEquals(values, row.values);
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(values);
  }

  @Override
  public String toString() {
    return IntStream.range(0, size())
        .mapToObj(column -> Objects.toString(text(column), "NULL"))
        .collect(joining(", ", "(", ")"));
  }
}
