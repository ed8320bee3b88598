package io.spillway.protocol.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.link.HeapAccount;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class UnsettledDeliveriesTest {
  @Test
  void anyRangeFindsWhatAPlainMapWouldAndNothingStaysCharged() {
    var charged = new AtomicLong();
    var table =
        new UnsettledDeliveries<String>(
            new HeapAccount() {
              @Override
              public void charge(long bytes) {
                charged.addAndGet(bytes);
              }

              @Override
              public void release(long bytes) {
                charged.addAndGet(-bytes);
              }
            });
    var model = new TreeMap<Integer, Long>();
    var random = new Random(1);
    for (long messageId = 0; messageId < 5000; messageId++) {
      int id = table.add("consumer", messageId);
      model.put(id, messageId);
      if (random.nextInt(50) == 0) {
        int first = random.nextInt(id + 200) - 100;
        int last = random.nextInt(20) == 0 ? Integer.MAX_VALUE : first + random.nextInt(200);
        List<Long> found = new ArrayList<>();
        table.forEach(
            first,
            last,
            entry -> {
              found.add(entry.messageId());
              table.remove(entry.number());
            });
        assertThat(found).isEqualTo(List.copyOf(model.subMap(first, true, last, true).values()));
        model.subMap(first, true, last, true).clear();
      }
    }
    table.removeIf(consumer -> true);
    assertThat(charged).hasValue(0);
  }
}
