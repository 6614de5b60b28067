package dev.hubcap.registry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

final class Fixtures {
  static final Subject ORDERS = new Subject("orders");

  private Fixtures() {}

  /** Lets tests write JSON with single quotes. */
  static String json(String text) {
    return text.replace('\'', '"');
  }

  /** Schemas that differ only in a custom property, so that any may follow any other. */
  static SchemaText numbered(int number) {
    return SchemaText.of(json("{'type':'int','number':" + number + "}"));
  }

  static void assertRefused(ApiError expected, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(ApiException.class, e -> assertThat(e.error()).isEqualTo(expected));
  }
}
