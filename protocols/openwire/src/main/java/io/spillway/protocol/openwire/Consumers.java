package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink.Acknowledgement;
import io.spillway.message.Address;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.foreign.Receiver;
import io.spillway.protocol.foreign.Transaction;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.apache.activemq.advisory.AdvisorySupport;
import org.apache.activemq.command.ConsumerControl;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.ConsumerInfo;
import org.apache.activemq.command.MessageAck;
import org.apache.activemq.command.MessagePull;
import org.jspecify.annotations.Nullable;

/** A client's consumers and browsers, by their ids. Owned by the client's executor. */
final class Consumers {
  private final Login login;
  private final Sessions sessions;
  private final Transactions transactions;
  private final Map<Key, Open> open = new HashMap<>();

  /** Null unless the client watches temporary destinations. */
  private @Nullable TemporaryWatch watch;

  private record Key(long session, long number) {
    static Key of(ConsumerId id) {
      return new Key(id.getSessionId(), id.getValue());
    }
  }

  private record Open(Receiver receiver, long heapBytes) {}

  Consumers(Login login, Sessions sessions, Transactions transactions) {
    this.login = login;
    this.sessions = sessions;
    this.transactions = transactions;
  }

  void open(ConsumerInfo info) {
    Key key = Key.of(info.getConsumerId());
    if (open.containsKey(key)) {
      return;
    }
    if (isTemporaryWatch(info)) {
      setWatch(new TemporaryWatch(login, info));
      return;
    }
    if (info.isNetworkSubscription()) {
      throw ServedClient.unsupported("the network subscriptions");
    }
    HostSession host = sessions.get(key.session()).host;
    long heapBytes = heapBytesOf(info);
    var writer = new DispatchWriter(login, info, this::introduce);
    Receiver receiver =
        login
            .state()
            .openCounted(
                heapBytes,
                () ->
                    info.isBrowser()
                        ? new ServedBrowser(login, writer, info, host)
                        : new ServedConsumer(login, writer, info, host));
    open.put(key, new Open(receiver, heapBytes));
    receiver.wake();
  }

  /** Ends the watch that there is, and begins another unless that is null. */
  private void setWatch(@Nullable TemporaryWatch next) {
    if (watch != null) {
      watch.close();
    }
    watch = next;
  }

  private void introduce(Address replyTo) {
    if (watch != null) {
      watch.introduce(replyTo);
    }
  }

  /** Tells the consumer by which a connection learns which temporary destinations exist. */
  private static boolean isTemporaryWatch(ConsumerInfo info) {
    return info.getConsumerId().getSessionId() == Sessions.CONNECTIONS_OWN
        && AdvisorySupport.TEMP_DESTINATION_COMPOSITE_ADVISORY_TOPIC.equals(info.getDestination());
  }

  private long heapBytesOf(ConsumerInfo info) {
    long characters =
        info.getConsumerId().getConnectionId().length()
            + 2L * info.getDestination().getPhysicalName().length();
    return 2 * (StateAccount.CONSUMER_BYTES + characters)
        + (info.getSelector() == null ? 0 : login.host().broker().heapBytesOf(info.getSelector()));
  }

  private @Nullable Receiver find(ConsumerId id) {
    Open found = open.get(Key.of(id));
    return found == null ? null : found.receiver();
  }

  void pull(MessagePull pull) {
    if (find(pull.getConsumerId()) instanceof ServedConsumer consumer) {
      consumer.pull(pull.getTimeout());
    }
  }

  /** A failover client opens its consumers again with no prefetch, and then restores that. */
  void control(ConsumerControl control) {
    Receiver receiver = find(control.getConsumerId());
    if (receiver instanceof ServedConsumer consumer) {
      consumer.setPrefetch(control.getPrefetch());
    } else if (receiver instanceof ServedBrowser browser) {
      browser.setPrefetch(control.getPrefetch());
    }
  }

  void acknowledge(Request request, MessageAck ack) {
    Receiver receiver = find(ack.getConsumerId());
    if (receiver instanceof ServedBrowser browser) {
      browser.acknowledge(ack);
      request.answer();
    } else if (ack.isInTransaction() && Acknowledgements.accepts(ack)) {
      acceptIn(transactions.get(Transactions.keyOf(ack.getTransactionId())), receiver, ack);
      request.answer();
    } else if (receiver instanceof ServedConsumer consumer) {
      login.accepted().note(consumer.source());
      consumer.acknowledge(ack, null);
      request.answer(
          request.wantsAnswer()
              ? consumer.source().flushAccepted(Acknowledgement.EXPLICIT)
              : Completion.DONE);
    } else {
      request.answer(); // Its messages went back when it closed.
    }
  }

  private static void acceptIn(
      Transaction transaction, @Nullable Receiver receiver, MessageAck ack) {
    try {
      transaction.noteAcknowledgement();
      if (!(receiver instanceof ServedConsumer consumer)) {
        transaction.doom("A consumer had closed, and its messages had gone back to their queue.");
      } else if (transaction.takesWork()) {
        consumer.acknowledge(ack, transaction.host());
      }
    } catch (BrokerException e) {
      transaction.doom(String.valueOf(e.getMessage()));
    }
  }

  void close(ConsumerId id, long lastDeliveredId) {
    if (watch != null && watch.id().equals(id)) {
      setWatch(null);
    }
    close(open.containsKey(Key.of(id)) ? List.of(Key.of(id)) : List.of(), lastDeliveredId);
  }

  void closeAll(LongPredicate ofSession, long lastDeliveredId) {
    close(
        open.keySet().stream().filter(key -> ofSession.test(key.session())).toList(),
        lastDeliveredId);
  }

  private void close(List<Key> keys, long lastDeliveredId) {
    login.accepted().flush();
    List<Receiver> receivers =
        keys.stream().map(key -> requireNonNull(open.get(key)).receiver()).toList();
    receivers.forEach(Receiver::stop); // Or one of them would take what another gives back.
    for (Key key : keys) {
      Open closing = requireNonNull(open.remove(key));
      try {
        if (closing.receiver() instanceof ServedConsumer consumer) {
          consumer.close(lastDeliveredId, keys.size() == 1);
        }
      } finally {
        releaseAccounts(closing);
      }
    }
  }

  void stop() {
    setWatch(null);
    open.values().forEach(each -> each.receiver().stop());
  }

  boolean anyIn(LongPredicate session) {
    return open.keySet().stream().anyMatch(key -> session.test(key.session()));
  }

  boolean holdAny() {
    return open.values().stream()
        .anyMatch(
            each -> each.receiver() instanceof ServedConsumer consumer && consumer.holdsAny());
  }

  void releaseAccounts() {
    open.values().forEach(this::releaseAccounts);
    open.clear();
  }

  private void releaseAccounts(Open closed) {
    if (closed.receiver() instanceof ServedConsumer consumer) {
      consumer.releaseAccounts();
    }
    login.state().releaseCounted(closed.heapBytes());
  }
}
