package dev.hubcap.router.conflict;

import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.TableVersion;
import java.util.Collection;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A policy, bound to one version of a table, that says which side wins a clash. */
final class Referee {
  private static final String LATEST = new Policy.Latest().label();

  private final Policy policy;
  private final int by;
  private final @Nullable ValueOrder order;

  Referee(Policy policy, TableVersion table) {
    this.policy = policy;
    this.by =
        policy instanceof Policy.Extreme extreme
            ? table.columnNames().indexOf(extreme.column())
            : -1;
    this.order = by < 0 ? null : ValueOrder.of(table.columns().get(by).type()).orElse(null);
  }

  /** Whether the incoming write beats every rival. Adds the rules that decided to the set. */
  boolean incomingWins(Conflict conflict, Collection<Write> rivals, Set<String> decided) {
    if (rivals.isEmpty()) {
      decided.add("later");
      return true;
    }
    boolean byPolicy = false;
    boolean byTime = false;
    boolean tooEarly = false;
    for (Write rival : rivals) {
      int preference = preference(conflict, rival);
      if (preference < 0) {
        decided.add(policy.label());
        return false;
      }
      byPolicy |= preference > 0;
      byTime |= preference == 0;
      tooEarly |= preference == 0 && !conflict.write().isLaterThan(rival);
    }
    if (byPolicy && !tooEarly) {
      decided.add(policy.label());
    }
    if (byTime) {
      decided.add(LATEST);
    }
    return !tooEarly;
  }

  /** Positive for the incoming write, negative for the rival, and zero if the policy cannot say. */
  private int preference(Conflict conflict, Write rival) {
    Write write = conflict.write();
    if (policy instanceof Policy.Earliest) {
      return Long.compare(rival.timeMicros(), write.timeMicros());
    }
    if (policy instanceof Policy.Hub) {
      return Boolean.compare(write.rank() == 0, rival.rank() == 0);
    }
    if (policy instanceof Policy.Priority priority) {
      return Integer.compare(priority.placeOf(rival), priority.placeOf(write));
    }
    if (policy instanceof Policy.Extreme extreme) {
      return byValue(conflict.after(), conflict.agreed(), extreme.maximum());
    }
    return 0;
  }

  private int byValue(@Nullable Row after, @Nullable Row agreed, boolean maximum) {
    if (order == null || after == null || agreed == null) {
      return 0;
    }
    String incoming = after.text(by);
    String existing = agreed.text(by);
    if (incoming == null || existing == null) {
      return Boolean.compare(incoming != null, existing != null);
    }
    return maximum ? order.compare(incoming, existing) : order.compare(existing, incoming);
  }
}
