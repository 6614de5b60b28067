package dev.hubcap.router.conflict;

import java.util.List;

/** One thing that a deployment says about the conflicts of some tables. */
public sealed interface Rule {
  TableGlob tables();

  /** Columns that move by their difference. */
  record Additive(TableGlob tables, List<String> columns) implements Rule {
    public Additive {
      columns = List.copyOf(columns);
    }
  }

  /** Columns that clash, and are taken, as one. */
  record Group(TableGlob tables, List<String> columns, Policy policy) implements Rule {
    public Group {
      columns = List.copyOf(columns);
      if (policy instanceof Policy.Resolver) {
        throw new IllegalArgumentException("A resolver settles a table, not a group of columns.");
      }
    }
  }

  /**
   * Settles inserts, deletes, and the columns that no other rule names.
   *
   * @param wholeRow whether those columns are one group, instead of merging
   */
  record Table(TableGlob tables, Policy policy, boolean wholeRow) implements Rule {}
}
