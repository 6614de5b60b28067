package dev.hubcap.cli.conflicts;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.hubcap.schemas.Row;
import dev.hubcap.schemas.records.Change;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array with an entry on each line. Values are strings, since JSON's numbers are not exact. */
public final class JsonListing implements Listing {
  private final PrintWriter out;
  private boolean empty = true;

  public JsonListing(PrintWriter out) {
    this.out = out;
  }

  @Override
  public void add(LogEntry entry) {
    Change.Conflict conflict = entry.conflict();
    List<String> columns = entry.table().columnNames();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("time", entry.time().toString())
            .put("scn", entry.scn())
            .put("table", entry.table().name().toString());
    json.set("key", byName(entry.table().key(), conflict.key()));
    json.put("kind", conflict.kind())
        .put("origin", conflict.origin())
        .put("rival", conflict.rival())
        .put("rule", conflict.rule())
        .put("outcome", entry.outcome());
    json.set("before", byName(columns, conflict.before()));
    json.set("incoming", byName(columns, conflict.incoming()));
    json.set("existing", byName(columns, conflict.existing()));
    json.set("result", byName(columns, conflict.result()));
    out.print(empty ? "[\n" : ",\n");
    out.print(json);
    empty = false;
  }

  private static JsonNode byName(List<String> names, @Nullable Row row) {
    if (row == null) {
      return NullNode.getInstance();
    }
    ObjectNode values = JsonNodeFactory.instance.objectNode();
    for (int place = 0; place < row.size(); place++) {
      values.put(names.get(place), row.text(place));
    }
    return values;
  }

  @Override
  public void finish() {
    out.println(empty ? "[]" : "\n]");
  }
}
