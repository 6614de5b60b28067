package dev.hubcap.miner.archive;

import dev.hubcap.miner.ScnRange;
import dev.hubcap.miner.Span;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An archive file's name: its SCNs, then its earliest and latest commit in UTC, cut to the second.
 * So a search picks its files without opening any.
 */
record FileName(ScnRange scns, long earliestSecond, long latestSecond) {
  static final String SUFFIX = ".avro";
  static final long MICROS_PER_SECOND = 1_000_000;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern FORM =
      Pattern.compile("(\\d{12,18})-(\\d{12,18})\\.(\\d{8}T\\d{6}Z)-(\\d{8}T\\d{6}Z)\\.avro");

  static FileName of(ScnRange scns, long earliestMicros, long latestMicros) {
    return new FileName(
        scns,
        Math.floorDiv(earliestMicros, MICROS_PER_SECOND),
        Math.floorDiv(latestMicros, MICROS_PER_SECOND));
  }

  static Optional<FileName> parse(String text) {
    Matcher form = FORM.matcher(text);
    if (!form.matches()) {
      return Optional.empty();
    }
    try {
      FileName name =
          new FileName(
              new ScnRange(Long.parseLong(form.group(1)), Long.parseLong(form.group(2))),
              TIME.parse(form.group(3), Instant::from).getEpochSecond(),
              TIME.parse(form.group(4), Instant::from).getEpochSecond());
      return Optional.of(name).filter(read -> !read.scns.isEmpty() && read.toString().equals(text));
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }

  boolean mayHold(Span span) {
    return scns.last() >= span.firstScn()
        && scns.first() <= span.lastScn()
        && (latestSecond + 1) * MICROS_PER_SECOND > span.sinceMicros()
        && earliestSecond * MICROS_PER_SECOND <= span.untilMicros();
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "%012d-%012d.%s-%s%s",
        scns.first(),
        scns.last(),
        TIME.format(Instant.ofEpochSecond(earliestSecond)),
        TIME.format(Instant.ofEpochSecond(latestSecond)),
        SUFFIX);
  }
}
