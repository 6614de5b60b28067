package dev.hubcap.miner.replay;

import dev.hubcap.miner.ChangeStream;
import dev.hubcap.miner.History;
import dev.hubcap.miner.Identity;
import dev.hubcap.miner.Renames;
import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import java.util.List;

/** The history of an archive that has a baseline, and as yet no file of the journal. */
public record BaselineOnly(BaselineFile baseline) implements History {
  @Override
  public Identity identity() {
    return baseline.identity();
  }

  @Override
  public ScnRange held() {
    return new ScnRange(baseline.scn() + 1, baseline.scn());
  }

  @Override
  public long latestCommitBefore() {
    return baseline.takenMicros();
  }

  @Override
  public Renames renames() {
    return new Renames(List.of());
  }

  @Override
  public ChangeStream read(Span span) {
    span.requireWithin(this, "The archive");
    return () -> null;
  }

  @Override
  public void close() {}
}
