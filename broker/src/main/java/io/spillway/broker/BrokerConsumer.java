package io.spillway.broker;

import io.spillway.broker.destination.Attachment;
import io.spillway.broker.queue.InFlightMessage;
import io.spillway.link.ConsumerLink;
import io.spillway.link.Delivery;
import io.spillway.link.PrefetchConsumer.Want;
import org.jspecify.annotations.Nullable;

/** An in-process consumer. It takes straight from its queue, with no buffer and no other thread. */
final class BrokerConsumer implements ConsumerLink {
  private final PrefetchRegistry prefetchers;
  private final BrokerSession session;
  private final Attachment attachment;

  BrokerConsumer(PrefetchRegistry prefetchers, BrokerSession session, Attachment attachment) {
    this.prefetchers = prefetchers;
    this.session = session;
    this.attachment = attachment;
  }

  @Override
  public @Nullable Delivery poll(boolean wantsWakeUp) {
    session.checkOpen();
    try {
      Want want = wantsWakeUp ? Want.WAITING : Want.NOW;
      InFlightMessage message = attachment.take(want, bytes -> true, Long.MAX_VALUE);
      if (message == null) {
        return null;
      }
      session.work().receive(message, session.id());
      return message.delivery();
    } catch (RuntimeException e) {
      throw Failures.translate(e);
    }
  }

  @Override
  public @Nullable Delivery ask() {
    Delivery delivery = poll(false);
    if (delivery != null) {
      return delivery;
    }
    prefetchers.recall(attachment).join();
    return poll(false);
  }

  @Override
  public void withdraw() {
    attachment.withdraw();
  }

  @Override
  public void close() {
    session.detach(attachment);
  }
}
