package dev.hubcap.cli.verify;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializer;
import dev.hubcap.schemas.TableName;

/**
 * A report for a script. Its fields are those of {@link Report}, so renaming one breaks scripts.
 */
public final class ReportJson {
  private static final ObjectMapper JSON =
      new ObjectMapper()
          .registerModule(
              new SimpleModule().addSerializer(TableName.class, ToStringSerializer.instance));

  private ReportJson() {}

  public static ObjectNode of(Report report) {
    return JSON.valueToTree(report);
  }
}
