package dev.hubcap.feeds;

import dev.hubcap.schemas.Row;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * The Avro record for some columns. A value that its Avro type cannot hold, such as an infinite
 * date, stays text. Only its own record has a schema that allows for that, so that ordinary records
 * have no unions but with null, which is all that many consumers take.
 */
final class RowType {
  private final String name;
  private final String namespace;
  private final List<FedTable.Column> columns;
  private final List<ValueType> types;
  private final boolean nullable;

  /** A row's datums, with the columns that must allow text for it. */
  static final class Values {
    private final @Nullable Object[] datums;
    final BitSet textual = new BitSet();

    private Values(int size) {
      datums = new Object[size];
    }

    GenericRecord in(Schema schema) {
      GenericRecord record = new GenericData.Record(schema);
      for (int place = 0; place < datums.length; place++) {
        record.put(place, datums[place]);
      }
      return record;
    }
  }

  RowType(String name, String namespace, List<FedTable.Column> columns, boolean nullable) {
    this.name = name;
    this.namespace = namespace;
    this.columns = columns;
    this.types = columns.stream().map(column -> ValueType.of(column.type())).toList();
    this.nullable = nullable;
  }

  /** No more than the row's encoding takes. */
  long leastBytes(@Nullable Row row) {
    long bytes = 0;
    for (int place = 0; row != null && place < types.size(); place++) {
      byte[] text = row.value(place);
      bytes += text == null ? 0 : types.get(place).leastBytes(text.length);
    }
    return bytes;
  }

  Values values(Row row) {
    Values values = new Values(types.size());
    for (int place = 0; place < types.size(); place++) {
      String text = row.text(place);
      Object datum = text == null ? null : types.get(place).datum(text);
      values.datums[place] = datum == null ? text : datum;
      values.textual.set(place, datum == null && text != null);
    }
    // One schema for all such rows, and not one for each mix of columns.
    for (int place = 0; !values.textual.isEmpty() && place < types.size(); place++) {
      if (types.get(place).partial()) {
        values.textual.set(place);
      }
    }
    return values;
  }

  Schema schema(BitSet textual) {
    List<Schema.Field> fields = new ArrayList<>();
    for (FedTable.Column column : columns) {
      List<Schema> branches = new ArrayList<>();
      if (nullable) {
        branches.add(Schema.create(Schema.Type.NULL));
      }
      branches.add(types.get(fields.size()).schema());
      if (textual.get(fields.size())) {
        branches.add(Schema.create(Schema.Type.STRING));
      }
      Schema.Field field =
          new Schema.Field(
              Names.avro(column.name()),
              branches.size() == 1 ? branches.get(0) : Schema.createUnion(branches),
              null,
              nullable ? Schema.Field.NULL_DEFAULT_VALUE : null);
      // A key's bytes hold its schema's id, so that schema says no more than it must.
      if (nullable) {
        field.addProp("hubcap.column", column.name());
        field.addProp("hubcap.type", column.type());
      }
      column.formerNames().forEach(former -> field.addAlias(Names.avro(former)));
      fields.add(field);
    }
    return Schema.createRecord(name, null, namespace, false, fields);
  }
}
