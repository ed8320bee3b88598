package io.spillway.simulation;

import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** Makes up messages, numbered in their timestamps, of the mix that one history has. */
final class Traffic {
  private static final byte[] NOISE = new byte[4 * Machine.SEGMENT_BYTES];

  /** Well within the broker's window, so that it must still know each of them. */
  private static final int REPEATABLE_IDS = 4;

  /** Enough for every history that has body files to have some. */
  private static final int LARGE_BYTES = 4000;

  static {
    new SplittableRandom(0).nextBytes(NOISE);
  }

  private final SplittableRandom random;
  private final InstantSource clock;
  private final Model model;
  private final int typicalBytes;
  private final int nonPersistentPercent;
  private long lastId;

  Traffic(SplittableRandom random, InstantSource clock, Model model, int typicalBytes) {
    this.random = random;
    this.clock = clock;
    this.model = model;
    this.typicalBytes = typicalBytes;
    this.nonPersistentPercent = 20 * random.nextInt(3);
  }

  EncodedMessage next() {
    Address destination =
        switch (random.nextInt(12)) {
          case 0 -> Address.queue(Model.STRAGGLERS);
          case 1, 2, 3 -> Model.TOPIC;
          case 4, 5, 6 -> Address.queue("b");
          default -> Address.queue("a");
        };
    boolean persistent = random.nextInt(100) >= nonPersistentPercent;
    MessageBuilder message = next(destination).persistent(persistent);
    if (random.nextInt(5) == 0) {
      message.priority(random.nextInt(10));
    }
    if (random.nextInt(10) == 0) {
      message.delayed(true).deliveryTime(clock.millis() + 1 + random.nextInt(3000));
    }
    if (persistent && destination.isQueue() && random.nextInt(10) == 0) {
      message.properties(Map.of("_AMQ_DUPL_ID", "id-" + lastId));
    }
    return message.build();
  }

  MessageBuilder next(Address destination) {
    int usual = random.nextInt(10) == 0 ? LARGE_BYTES : typicalBytes;
    int bytes = random.nextInt(2 * (random.nextInt(200) == 0 ? Machine.SEGMENT_BYTES : usual));
    return new MessageBuilder(destination)
        .timestamp(++lastId)
        .body(Body.bytes(NOISE, random.nextInt(Machine.SEGMENT_BYTES), bytes));
  }

  /** Returns a recent message with a duplicate id, to send again; null if there is none. */
  EncodedMessage repeat() {
    List<EncodedMessage> recent = new ArrayList<>(model.duplicateIds.keySet());
    while (recent.size() > REPEATABLE_IDS) {
      model.duplicateIds.remove(recent.remove(0));
    }
    return recent.isEmpty() ? null : recent.get(random.nextInt(recent.size()));
  }
}
