package dev.hubcap.feeds;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hubcap.schemas.TableName;
import dev.hubcap.schemas.Topics;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class NamesTest {
  private static final Topics SHOP = new Topics("shop");
  private static final List<String> ODD =
      List.of(
          "a",
          "A",
          "a.b",
          "a b",
          "a-20b",
          "a_b",
          "a_u0020b",
          "a_u005fu0020b",
          "1a",
          "_u0031a",
          "é",
          "😀",
          "-",
          ".",
          "€".repeat(21),
          "€".repeat(20) + "£");

  @Test
  void plainNamesStayAsTheyAre() {
    assertThat(Names.topic(SHOP, new TableName("my_app", "Order_Lines")))
        .isEqualTo("shop.feed.my_app.Order_Lines");
    assertThat(Names.topic(SHOP, new TableName("public", "a b")))
        .isEqualTo("shop.feed.public.a-20b");
    assertThat(Names.avro("unit_price")).isEqualTo("unit_price");
    assertThat(Names.avro("unit price")).isEqualTo("unit_u0020price");
  }

  @Test
  void everyTableHasALegalTopicOfItsOwn() {
    assertThat(tables().map(table -> Names.topic(SHOP, table)))
        .doesNotHaveDuplicates()
        .allMatch(topic -> topic.matches("[a-zA-Z0-9._-]{1,249}"));
  }

  @Test
  void spareTopicsDifferEvenWhereADotIsAnUnderscore() {
    assertThat(
            Stream.concat(tables(), Stream.of(new TableName("a", "b_a")))
                .map(table -> Names.spareTopic(SHOP, table).replace('.', '_')))
        .doesNotHaveDuplicates();
  }

  @Test
  void everyColumnHasALegalFieldOfItsOwn() {
    assertThat(ODD.stream().map(Names::avro))
        .doesNotHaveDuplicates()
        .allMatch(name -> name.matches("[A-Za-z_][A-Za-z0-9_]*"));
  }

  private static Stream<TableName> tables() {
    return ODD.stream().flatMap(schema -> ODD.stream().map(table -> new TableName(schema, table)));
  }
}
