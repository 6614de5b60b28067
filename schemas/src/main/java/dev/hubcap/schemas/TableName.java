package dev.hubcap.schemas;

/** A table's exact name, in whatever case or script the database holds it. */
public record TableName(String schema, String table) {
  /** For messages only: this is not quoted for SQL. */
  @Override
  public String toString() {
    return schema + "." + table;
  }
}
