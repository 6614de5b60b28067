package dev.hubcap.feeds;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.records.Commit;
import dev.hubcap.schemas.records.RoutedRecord;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;

/** Where a change came from. Fields that Debezium has too go by its names. */
record Source(String origin, Commit commit, Mark mark) {
  static final Schema SCHEMA =
      SchemaBuilder.record("Source")
          .namespace("dev.hubcap.feed")
          .fields()
          .requiredString("connector")
          .requiredString("name")
          .requiredLong("ts_ms")
          .requiredLong("ts_us")
          .requiredString("schema")
          .requiredString("table")
          .requiredString("origin")
          .requiredLong("scn")
          .requiredLong("ordinal")
          .optionalLong("txId")
          .optionalLong("lsn")
          .endRecord();

  GenericRecord datum(String deployment, TableName table) {
    GenericRecord source = new GenericData.Record(SCHEMA);
    source.put("connector", "hubcap");
    source.put("name", deployment);
    source.put("ts_ms", commit.timeMicros() / 1000);
    source.put("ts_us", commit.timeMicros());
    source.put("schema", table.schema());
    source.put("table", table.table());
    source.put("origin", origin);
    source.put("scn", mark.scn());
    source.put("ordinal", mark.ordinal());
    if (!origin.equals(RoutedRecord.ROUTER)) {
      source.put("txId", commit.transactionId());
      source.put("lsn", commit.position());
    }
    return source;
  }
}
