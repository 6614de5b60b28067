package dev.hubcap.router.conflict;

import dev.hubcap.router.conflict.TablePlan.Claim;
import dev.hubcap.router.conflict.TablePlan.Unit;
import dev.hubcap.schemas.Additive;
import dev.hubcap.schemas.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The three-way merge of one update with another. */
final class Merge {
  private final Conflict conflict;
  private final Row agreed;
  private final Row before;
  private final Row after;
  private final byte[][] values;
  private final Set<String> byOwnRules = new TreeSet<>();
  private final Set<String> byTableRule = new TreeSet<>();
  private final List<Integer> contested = new ArrayList<>();

  Merge(TablePlan plan, Conflict conflict, Row agreed, Row before, Row after) {
    this.conflict = conflict;
    this.agreed = agreed;
    this.before = before;
    this.after = after;
    this.values = new byte[agreed.size()][];
    for (Unit unit : plan.units()) {
      settle(unit);
    }
  }

  Row row() {
    return Row.build(values.length, place -> values[place]);
  }

  /** The columns under the table's own policy that clashed with a rival. */
  List<Integer> contested() {
    return contested;
  }

  String rule() {
    return ruleWith(byTableRule);
  }

  /** The rules that decided, had these settled the table's own columns. */
  String ruleWith(Set<String> forTable) {
    Set<String> all = new TreeSet<>(byOwnRules);
    all.addAll(forTable);
    return all.isEmpty() ? "merge" : String.join(",", all);
  }

  private void settle(Unit unit) {
    Set<String> decided = unit.claim() == Claim.TABLE ? byTableRule : byOwnRules;
    if (isAsBefore(unit, after)) {
      take(unit, agreed);
    } else if (isAsBefore(unit, agreed)) {
      take(unit, after);
      decided.add("merge");
    } else if (unit.claim() == Claim.ADDITIVE && move(unit.places().get(0))) {
      // Also without a rival: the origin's value lacks the others' increments either way.
      decided.add("additive");
    } else {
      List<Write> rivals = rivalsAt(conflict, unit.places());
      take(unit, unit.referee().incomingWins(conflict, rivals, decided) ? after : agreed);
      if (unit.claim() == Claim.TABLE && !rivals.isEmpty()) {
        contested.addAll(unit.places());
      }
    }
  }

  static List<Write> rivalsAt(Conflict conflict, List<Integer> places) {
    List<Write> rivals = new ArrayList<>();
    for (Integer place : places) {
      Write rival = conflict.rivals().get(place);
      if (rival != null) {
        rivals.add(rival);
      }
    }
    return rivals;
  }

  private boolean move(int place) {
    byte @Nullable [] moved = Additive.move(place, agreed, before, after);
    values[place] = moved;
    return moved != null;
  }

  private boolean isAsBefore(Unit unit, Row row) {
    for (int place : unit.places()) {
      if (!row.sameAt(place, before)) {
        return false;
      }
    }
    return true;
  }

  private void take(Unit unit, Row from) {
    for (int place : unit.places()) {
      values[place] = from.value(place);
    }
  }
}
