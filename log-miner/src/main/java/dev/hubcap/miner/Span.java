package dev.hubcap.miner;

/**
 * Which transactions to read. All four bounds hold, and each is inclusive. Commit times come from
 * the origins' clocks and do not rise with the SCN, so a span of time need not be a run of SCNs.
 *
 * @param firstScn 0 for wherever history begins
 */
public record Span(long firstScn, long lastScn, long sinceMicros, long untilMicros) {
  public static final Span ALL = of(0, Long.MAX_VALUE);

  public static Span of(long firstScn, long lastScn) {
    return new Span(firstScn, lastScn, Long.MIN_VALUE, Long.MAX_VALUE);
  }

  public static Span from(long firstScn) {
    return of(firstScn, Long.MAX_VALUE);
  }

  public static Span during(long sinceMicros, long untilMicros) {
    return new Span(0, Long.MAX_VALUE, sinceMicros, untilMicros);
  }

  public Span and(Span other) {
    return new Span(
        Math.max(firstScn, other.firstScn),
        Math.min(lastScn, other.lastScn),
        Math.max(sinceMicros, other.sinceMicros),
        Math.min(untilMicros, other.untilMicros));
  }

  public boolean contains(long scn, long commitMicros) {
    return scn >= firstScn
        && scn <= lastScn
        && commitMicros >= sinceMicros
        && commitMicros <= untilMicros;
  }

  public boolean contains(Transaction transaction) {
    return contains(transaction.scn(), transaction.commit().timeMicros());
  }

  /** Refuses a span that reaches beyond a history, since part of an answer would pass for all. */
  public void requireWithin(History history, String name) {
    ScnRange held = history.held();
    if (lastScn != Long.MAX_VALUE && lastScn > held.last()) {
      throw new HistoryException(
          "%s ends at SCN %d, before SCN %d.".formatted(name, held.last(), lastScn));
    }
    if (held.first() == 1 || firstScn >= held.first()) {
      return;
    }
    boolean byTime = sinceMicros != Long.MIN_VALUE || untilMicros != Long.MAX_VALUE;
    long latestGone = byTime ? history.latestCommitBefore() : Long.MIN_VALUE;
    boolean reachesBack =
        sinceMicros != Long.MIN_VALUE
            ? sinceMicros <= latestGone
            : firstScn > 0 || lastScn < held.first() || untilMicros <= latestGone;
    if (reachesBack) {
      throw new HistoryException(
          "%s begins at SCN %d, and the search reaches further back%s. Give --since %d, or search an archive that has the rest."
              .formatted(
                  name,
                  held.first(),
                  byTime ? ", to before " + Transaction.instant(latestGone + 1) : "",
                  held.first()));
    }
  }
}
