package dev.hubcap.schemas;

/** Bytes that this release cannot read. The caller adds where it found them. */
public final class UnreadableRecordException extends RuntimeException {
  public UnreadableRecordException(String reason) {
    super(reason);
  }

  public UnreadableRecordException(String reason, Throwable cause) {
    super(reason, cause);
  }
}
