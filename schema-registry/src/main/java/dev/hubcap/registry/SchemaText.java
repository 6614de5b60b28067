package dev.hubcap.registry;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.IOException;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;

/**
 * A schema as Avro prints it, which is its identity. Avro's parsing canonical form will not do: it
 * drops defaults and custom properties, and the dictionary lives in those.
 */
record SchemaText(String json) {
  private static final int MAX_NAME_LENGTH = 1000;

  /** Validates a schema that a client sent, and evens out its spelling. */
  static SchemaText of(String submitted) {
    checkBounds(submitted);
    String printed;
    try {
      printed = new Schema.Parser().parse(submitted).toString();
    } catch (RuntimeException e) { // Avro throws many kinds, NullPointerException among them.
      throw invalid(String.valueOf(e.getMessage()), e);
    } catch (StackOverflowError e) { // Flat JSON can still chain named types without end.
      throw invalid("its named types refer to each other too deeply.", e);
    }
    checkBounds(printed); // Printing nests each named type where it is first used.
    return new SchemaText(printed);
  }

  /** Does not validate, so that a stricter Avro still reads what an earlier one accepted. */
  Schema parse() {
    return new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false).parse(json);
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
