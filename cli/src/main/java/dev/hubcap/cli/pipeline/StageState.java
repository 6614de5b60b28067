package dev.hubcap.cli.pipeline;

import java.util.Locale;

/** What a stage is doing. The words are fixed, since scripts read them. */
public enum StageState {
  STARTING,
  RUNNING,
  PAUSED,
  RETRYING,
  ABORTED,
  UNKNOWN;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
