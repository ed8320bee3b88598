package io.spillway.broker.transaction;

import io.spillway.broker.error.BrokerErrors;
import io.spillway.broker.queue.MessageQueue;
import io.spillway.broker.storage.Storage;
import io.spillway.message.EncodedMessage;
import java.util.List;

/** Sends the non-persistent messages that the broker makes itself, which are not routed. */
public final class BrokerSends {
  private BrokerSends() {}

  /** Never waits for room: a full queue drops its oldest, and with no disk to spill to it fails. */
  public static void send(Storage storage, EncodedMessage message, MessageQueue queue) {
    RoutedMessage send = RoutedMessage.of(message, List.of(queue));
    if (queue.wouldSpill(message) && !storage.diskFloor().admit(send.cost())) {
      throw BrokerErrors.noRoom(storage.diskFloor().describe() + ".");
    }
    CompoundCommit.move(storage, List.of(send), List.of());
  }
}
