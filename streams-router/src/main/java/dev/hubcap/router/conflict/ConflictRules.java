package dev.hubcap.router.conflict;

import dev.hubcap.schemas.TableVersion;
import java.util.List;

/** A deployment's rules. Only the router's one thread calls them. */
public interface ConflictRules {
  Resolution resolve(Conflict conflict);

  /** The places of the columns that move by their difference. */
  List<Integer> additive(TableVersion table);

  /** The places of columns that must never be mixed from two writes, even for a moment. */
  List<List<Integer>> groups(TableVersion table);
}
