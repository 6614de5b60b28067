package dev.hubcap.miner.replay;

import dev.hubcap.miner.Transaction;
import java.util.Locale;

/** Phrases that scripts and reports share. */
public final class Words {
  private Words() {}

  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String of(Transaction transaction) {
    return "SCN %d, %s, %s".formatted(transaction.scn(), transaction.origin(), transaction.time());
  }
}
