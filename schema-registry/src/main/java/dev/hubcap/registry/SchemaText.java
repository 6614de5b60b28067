package dev.hubcap.registry;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import java.io.IOException;
import java.util.List;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/**
 * A schema as Avro prints it, which is its identity. Avro's parsing canonical form will not do: it
 * drops defaults and custom properties, and the dictionary lives in those.
 */
record SchemaText(String json, List<Reference> references) {
  private static final int MAX_NAME_LENGTH = 1000;

  SchemaText {
    references = List.copyOf(references);
  }

  SchemaText(String json) {
    this(json, List.of());
  }

  static SchemaText of(String submitted) {
    return of(submitted, List.of(), List.of());
  }

  /**
   * Validates a schema that a client sent, and evens out its spelling.
   *
   * @param dependencies all that the references lead to, each after those that it needs
   */
  @SuppressWarnings("deprecation") // Avro has no other way to print a type by its name alone.
  static SchemaText of(
      String submitted, List<Reference> references, List<SchemaText> dependencies) {
    checkBounds(submitted);
    String whole;
    String printed;
    try {
      Schema.Parser parser = new Schema.Parser();
      dependencies.forEach(dependency -> parser.parse(dependency.json));
      List<Schema> referenced = List.copyOf(parser.getTypes().values());
      Schema schema = parser.parse(submitted);
      whole = schema.toString();
      printed = referenced.isEmpty() ? whole : schema.toString(referenced, false);
    } catch (RuntimeException e) { // Avro throws many kinds, NullPointerException among them.
      throw invalid(String.valueOf(e.getMessage()), e);
    } catch (StackOverflowError e) { // Flat JSON can still chain named types without end.
      throw invalid("its named types refer to each other too deeply.", e);
    }
    checkBounds(whole); // Printing nests each named type where it is first used.
    return new SchemaText(printed, references);
  }

  /** The same with its custom properties in the order of their names. */
  SchemaText normalized(List<SchemaText> dependencies) {
    try {
      String sorted =
          Json.MAPPER
              .writer()
              .with(JsonNodeFeature.WRITE_PROPERTIES_SORTED)
              .writeValueAsString(Json.MAPPER.readTree(json));
      return of(sorted, references, dependencies);
    } catch (IOException e) {
      throw invalid("it is not JSON. " + e.getMessage(), e);
    }
  }

  /** Does not validate, so that a stricter Avro still reads what an earlier one accepted. */
  Schema parse(List<SchemaText> dependencies) {
    Schema.Parser parser =
        new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
    dependencies.forEach(dependency -> parser.parse(dependency.json));
    return parser.parse(json);
  }

  private static void checkBounds(String json) {
    try (JsonParser parser = Json.MAPPER.createParser(json)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        // Avro copies a namespace into every name below it, so a long one multiplies the input.
        if (token == JsonToken.VALUE_STRING
            && ("name".equals(parser.currentName()) || "namespace".equals(parser.currentName()))
            && parser.getTextLength() > MAX_NAME_LENGTH) {
          throw new ApiException(
              ApiError.INVALID_SCHEMA,
              "Invalid schema: a name is longer than " + MAX_NAME_LENGTH + " characters.");
        }
      }
    } catch (StreamConstraintsException e) {
      throw invalid(
          "it nests deeper than %d levels, or has an overlong key or number."
              .formatted(Json.MAX_DEPTH),
          e);
    } catch (IOException e) {
      throw invalid("it is not JSON. " + e.getMessage(), e);
    }
  }

  private static ApiException invalid(String reason, Throwable cause) {
    return new ApiException(ApiError.INVALID_SCHEMA, "Invalid schema: " + reason, cause);
  }
}
