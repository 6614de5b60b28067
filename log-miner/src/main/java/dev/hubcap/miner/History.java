package dev.hubcap.miner;

/** Every routed change in SCN order, each with its table's definition of that time. */
public interface History extends AutoCloseable {
  Identity identity();

  /** Fixed when the history is opened. Not every SCN in it has changes. */
  ScnRange held();

  /** No change from before {@link #held} was committed later than this, in microseconds. */
  long latestCommitBefore();

  Renames renames();

  /**
   * Only one stream may be open at a time.
   *
   * @throws HistoryException if part of the span is gone or damaged, here or from the stream
   */
  ChangeStream read(Span span);

  @Override
  void close();
}
