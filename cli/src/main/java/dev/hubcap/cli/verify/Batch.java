package dev.hubcap.cli.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Hands items on a few at a time, by count and by size. */
final class Batch<T> {
  static final int LOOKUP_ROWS = 500;

  private static final long MOST_BYTES = 4 << 20;

  private final int mostItems;
  private final Consumer<List<T>> sink;
  private final List<T> items = new ArrayList<>();
  private long bytes;

  Batch(int mostItems, Consumer<List<T>> sink) {
    this.mostItems = mostItems;
    this.sink = sink;
  }

  void add(T item, long itemBytes) {
    items.add(item);
    bytes += itemBytes;
    if (items.size() >= mostItems || bytes >= MOST_BYTES) {
      flush();
    }
  }

  void flush() {
    if (!items.isEmpty()) {
      sink.accept(List.copyOf(items));
      items.clear();
      bytes = 0;
    }
  }
}
