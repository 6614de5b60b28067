package dev.hubcap.cli.verify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hubcap.schemas.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;

class TableChoiceTest {
  private static final List<TableName> KNOWN =
      List.of(
          new TableName("public", "orders"),
          new TableName("old", "orders"),
          new TableName("public", "prices"));

  @Test
  void theSchemaMayBeLeftOutWhereOneTableHasTheName() {
    assertThat(TableChoice.named("prices", KNOWN)).isEqualTo(KNOWN.get(2));
    assertThat(TableChoice.named("old.orders", KNOWN)).isEqualTo(KNOWN.get(1));
    assertThatThrownBy(() -> TableChoice.named("orders", KNOWN))
        .hasMessageContaining("public.orders, old.orders");
  }

  @Test
  void aMisspeltNameGetsASuggestion() {
    assertThatThrownBy(() -> TableChoice.named("pricess", KNOWN))
        .hasMessageContaining("Did you mean prices?");
  }
}
