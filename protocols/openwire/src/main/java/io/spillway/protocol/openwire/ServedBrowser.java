package io.spillway.protocol.openwire;

import io.spillway.link.AssignedConsumer.Assignment;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.BrowserLink;
import io.spillway.link.Delivery;
import io.spillway.link.HostSession;
import io.spillway.message.Address;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.message.Destinations;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.jspecify.annotations.Nullable;

/** One browser. It is sent a page whenever it has room for more. Owned by the client's executor. */
final class ServedBrowser extends Receiver {
  private final Login login;
  private final HostSession host;
  private final Address queue;
  private final @Nullable String selector;
  private final CompletableFuture<Void> recalled;
  private @Nullable BrowserLink pages;
  private long nextKey;
  private long sent;
  private long acknowledged;

  @SuppressWarnings("FutureReturnValueIgnored") // A recall cannot fail.
  ServedBrowser(Login login, Dispatcher dispatcher, ConsumerInfo info, HostSession host) {
    super(login, dispatcher, info);
    this.login = login;
    this.host = host;
    this.queue = Destinations.addressOf(info.getDestination());
    this.selector = info.getSelector();
    host.openBrowser(queue, selector, 0, bytes -> false); // It checks the selector.
    this.recalled = host.recallPrefetched(queue);
    recalled.thenRun(this::wake);
  }

  @Override
  boolean sendNext(LongPredicate admit) {
    if (!recalled.isDone() || sent - acknowledged >= Math.max(1, prefetch())) {
      return false;
    }
    pages = pages != null ? pages : host.openBrowser(queue, selector, nextKey, admit);
    List<Delivery> page = pages.nextPage();
    String name = queue.isTemporary() ? null : queue.name();
    for (Delivery delivery : page) {
      nextKey = delivery.key() + 1;
      if (!send(new Assignment(sent + 1, delivery, name, false, false))) {
        pages = null; // The rest of the page is read again, once this message has gone.
        return false;
      }
    }
    if (waitsForRoom()) {
      pages = null; // The refusal has ended it.
    } else if (page.isEmpty()) {
      end();
    }
    return !page.isEmpty();
  }

  @Override
  void onSent() {
    sent++;
  }

  @Override
  void onUnsent(long id, BrokerException failure) {
    if (failure.reason() != Reason.BODY_GONE) {
      throw failure;
    }
  }

  private void end() {
    sendEnd();
    stop();
  }

  void acknowledge(MessageAck ack) {
    acknowledged =
        Math.max(acknowledged, Math.min(sent, ack.getLastMessageId().getBrokerSequenceId()));
    wake();
  }

  @Override
  void onFailure(BrokerException failure) {
    login.wire().socket().out().send(new Outbound.Unanswered(Failure.of(failure)));
    end();
  }

  @Override
  void withdraw() {}

  @Override
  void close(long lastDeliveredId, boolean alone) {}
}
