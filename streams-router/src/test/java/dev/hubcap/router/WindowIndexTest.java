package dev.hubcap.router;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class WindowIndexTest {
  /** Few hashes, so that many collide, and pages that pass what a slot can count. */
  @Test
  void agreesWithAListOfItsSlots() {
    Random random = new Random(1);
    long first = (1L << 31) - 20;
    WindowIndex index = new WindowIndex(new Bench(0));
    List<long[]> slots = new ArrayList<>();
    for (int step = 0; step < 20_000; step++) {
      long page = first + random.nextInt(40);
      if (slots.isEmpty() || random.nextInt(10) < (step % 4_000 < 2_000 ? 6 : 2)) {
        slots.add(new long[] {random.nextInt(300) - 150, page});
        index.put((int) slots.get(slots.size() - 1)[0], -1, page);
      } else if (random.nextInt(3) == 0) {
        long[] moved = slots.get(random.nextInt(slots.size()));
        index.put((int) moved[0], moved[1], page);
        moved[1] = page;
      } else {
        long[] gone = slots.remove(random.nextInt(slots.size()));
        index.remove((int) gone[0], gone[1]);
      }
      int hash = random.nextInt(300) - 150;
      assertThat(index.highest(hash, page, first))
          .isEqualTo(
              slots.stream()
                  .filter(slot -> slot[0] == hash && slot[1] < page)
                  .mapToLong(slot -> slot[1])
                  .max()
                  .orElse(-1));
      assertThat(index.size()).isEqualTo(slots.size());
    }
  }
}
