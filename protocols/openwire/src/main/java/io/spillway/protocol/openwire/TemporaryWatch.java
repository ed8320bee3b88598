package io.spillway.protocol.openwire;

import io.spillway.link.TemporaryFeed;
import io.spillway.message.Address;
import io.spillway.message.Advisory;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.protocol.OutboundFrames;
import io.spillway.protocol.openwire.message.OutboundMessage;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;

/**
 * The consumer by which a connection learns which temporary destinations exist. Its client refuses
 * to send to any other, so no creation may be lost or late. It has no queue in the broker, and its
 * acknowledgements are ignored. Owned by the client's executor.
 */
final class TemporaryWatch {
  private static final int FRAME_BYTES = 256;

  /** With this much on its way to the client, the rest stays in the broker's log. */
  private static final int MAX_UNWRITTEN_BYTES = 64 * FRAME_BYTES;

  private final Executor executor;
  private final OutboundFrames<Outbound> out;
  private final ConsumerInfo info;
  private final TemporaryFeed feed;
  private final long origin = ThreadLocalRandom.current().nextLong();
  private long sequence;

  TemporaryWatch(Login login, ConsumerInfo info) {
    this.executor = login.executor();
    this.out = login.wire().socket().out();
    this.info = info;
    this.feed = login.link().watchTemporaries(this::sendSoon);
    sendChanges();
  }

  ConsumerId id() {
    return info.getConsumerId();
  }

  private void sendSoon() {
    executor.execute(this::sendChanges);
  }

  /** It ends waiting for just one of the feed and the socket. */
  private void sendChanges() {
    for (TemporaryFeed.Change change = feed.poll(); change != null; change = feed.poll()) {
      add(change.address(), change.created());
      if (out.unwrittenBytes() > MAX_UNWRITTEN_BYTES) {
        out.whenWritten(this::sendSoon);
        return;
      }
    }
    out.flush();
  }

  /** Goes before a request, so that its receiver can reply even if the feed is behind. */
  void introduce(Address replyTo) {
    if (feed.isYetToTell(replyTo)) {
      add(replyTo, true);
    }
  }

  private void add(Address address, boolean created) {
    String topic = Advisory.TOPIC_PREFIX + (address.isQueue() ? "TempQueue" : "TempTopic");
    EncodedMessage advisory =
        new MessageBuilder(Address.topic(topic))
            .persistent(false)
            .compactId(new CompactId(origin, ++sequence))
            .type(Advisory.TYPE)
            .build();
    OutboundMessage message = OutboundMessage.of(advisory, sequence, 1);
    message.message().setDataStructure(AdvisoryStructures.destinationInfo(address, created));
    out.add(new Outbound.Dispatch(id(), info.getDestination(), message, FRAME_BYTES));
  }

  void close() {
    feed.close();
  }
}
