package io.spillway.protocol.spillway;

import io.spillway.link.BrokerException;
import io.spillway.link.BrowserLink;
import io.spillway.link.Delivery;
import io.spillway.link.HostBroker;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.InlineBodies;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.PrefetchCharges;
import io.spillway.protocol.StateAccount;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The answer to one {@link Op#BROWSE}. It runs on its session's executor. */
@SuppressWarnings("FutureReturnValueIgnored") // Every outcome of a wait leads to an answer.
final class ServedPage {
  private final Frame request;
  private final ServedSession session;
  private final Executor executor;
  private final ClientSocket socket;
  private final OutboundAccount account;
  private final StateAccount state;
  private final Address queue;
  private final @Nullable String selector;
  private long fromKey;
  private final long stateBytes;
  private final PrefetchCharges charges;
  private @Nullable BrowserLink browser;

  /** The size of the page that the budget last had no room for; 0 if none. */
  private long refusedBytes;

  ServedPage(
      Frame request,
      ServedSession session,
      HostBroker broker,
      Executor executor,
      ClientSocket socket,
      OutboundAccount account,
      StateAccount state) {
    this.request = request;
    this.session = session;
    this.executor = executor;
    this.socket = socket;
    this.account = account;
    this.state = state;
    this.queue = request.readAddress();
    this.selector = request.readTextOrNull();
    this.fromKey = request.readLong();
    this.stateBytes = ServedConsumer.heapBytes(broker, selector);
    this.charges = new PrefetchCharges(account);
  }

  /** The first page waits for prefetched messages, so that a browser sees what a receive would. */
  void start() {
    try {
      readAfter(
          state.open(
              stateBytes,
              () ->
                  fromKey == 0
                      ? session.host().recallPrefetched(queue)
                      : CompletableFuture.completedFuture(null)));
    } catch (BrokerException e) {
      socket.refuse(request, e);
    }
  }

  private void readAfter(CompletableFuture<Void> wait) {
    wait.whenComplete(
        (nothing, thrown) -> executor.execute(thrown == null ? this::read : () -> refuse(thrown)));
  }

  private void read() {
    List<Delivery> page;
    try {
      browser =
          browser != null
              ? browser
              : session.host().openBrowser(queue, selector, fromKey, this::admit);
      page = browser.nextPage();
    } catch (BrokerException | OutOfMemoryError e) {
      refuse(e);
      return;
    }
    if (refusedBytes == 0) {
      sendUpToPointer(page);
      return;
    }
    long cost = PrefetchCharges.costOf(refusedBytes);
    refusedBytes = 0;
    browser = null;
    readAfter(account.shareFor(cost).acquire(cost).thenRun(() -> charges.adoptReservation(cost)));
  }

  private boolean admit(long bytes) {
    refusedBytes = bytes == 0 || charges.tryReserve(bytes) ? 0 : bytes;
    return refusedBytes == 0;
  }

  /** For a client that knows no pointers, a message with one has a page to itself. */
  private void sendUpToPointer(List<Delivery> page) {
    InlineBodies inline = session.inlineBodies();
    if (inline == null) {
      send(page);
    } else if (page.isEmpty() || !page.get(0).message().hasBodyPointer()) {
      send(page.stream().takeWhile(each -> !each.message().hasBodyPointer()).toList());
    } else {
      Delivery first = page.get(0);
      charges.releaseReserved();
      inline
          .read(first.message())
          .whenComplete(
              (whole, thrown) -> executor.execute(() -> sendInlined(first, whole, thrown)));
    }
  }

  private void sendInlined(
      Delivery first, @Nullable EncodedMessage whole, @Nullable Throwable thrown) {
    if (whole != null) {
      charges.adoptReservation(InlineBodies.costOf(whole));
      send(List.of(new Delivery(first.queueId(), first.key(), whole, first.deliveryCount())));
      return;
    }
    BrokerException failure = BrokerException.from(thrown);
    if (failure.reason() == BrokerException.Reason.BODY_GONE) {
      fromKey = first.key() + 1;
      browser = null;
      executor.execute(this::read);
    } else {
      refuse(ClientSocket.forEarlierRelease(failure));
    }
  }

  private void send(List<Delivery> page) {
    long bytes = 0;
    for (Delivery delivery : page) {
      socket.out().add(FrameWriter.answering(request, Op.ITEM).putDelivery(delivery));
      bytes += delivery.message().size();
    }
    charges.charge(bytes);
    releaseAccounts();
    socket.answer(request, reply -> {});
  }

  private void refuse(Throwable failure) {
    releaseAccounts();
    socket.refuse(request, failure);
  }

  private void releaseAccounts() {
    charges.releaseAll();
    state.release(stateBytes);
  }
}
