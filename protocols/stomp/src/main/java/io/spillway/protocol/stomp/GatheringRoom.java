package io.spillway.protocol.stomp;

import io.spillway.protocol.ByteBudget;
import io.spillway.protocol.InboundAccount;
import io.spillway.protocol.stomp.codec.FrameDecoder;
import java.util.List;
import java.util.stream.LongStream;

/**
 * The memory for frames whose length shows only at their end, as that of a text does. A frame that
 * outgrows a step takes all the room of the next. Each step has a budget of its own, so frames that
 * are half read never wait for each other in a circle. Safe for several threads.
 */
final class GatheringRoom {
  /** So much is part of what any connection takes. */
  private static final int FREE_BYTES = 16 << 10;

  private record Step(long bytes, ByteBudget budget) {}

  private final List<Step> steps;

  GatheringRoom(long networkMemory, int maxMessageBytes) {
    this.steps =
        LongStream.of(256 << 10, 2 << 20, (long) maxMessageBytes + FrameDecoder.MAX_HEAD_BYTES)
            .mapToObj(bytes -> new Step(bytes, new ByteBudget(networkMemory / 8)))
            .toList();
  }

  /** Tells whether a connection's frame may grow to a size. If not, the account says when. */
  boolean take(InboundAccount account, long bytes) {
    long held = FREE_BYTES;
    for (int i = 0; bytes > held; i++) {
      Step step = steps.get(i);
      if (!account.gather(step.budget(), step.bytes())) {
        return false;
      }
      held = step.bytes();
    }
    return true;
  }
}
