package dev.hubcap.miner.filter;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.MinedChange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The changes that pass a filter. */
public final class Search implements ChangeStream {
  private final ChangeStream all;
  private final Selector selector;

  Search(ChangeStream all, Selector selector) {
    this.all = all;
    this.selector = selector;
  }

  @Override
  public @Nullable MinedChange next() {
    for (MinedChange change = all.next(); change != null; change = all.next()) {
      MinedChange selected = selector.select(change);
      if (selected != null) {
        return selected;
      }
    }
    selector.requireFit();
    return null;
  }

  /** Why a search may have found less than was meant. */
  public List<String> hints() {
    return selector.hints();
  }

  @Override
  public void close() {
    all.close();
  }
}
