package io.spillway.protocol.openwire;

import static java.util.Objects.requireNonNull;

import io.spillway.link.BrokerException;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.SendSequence;
import io.spillway.link.WouldBlock;
import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.protocol.OutboundAccount;
import io.spillway.protocol.foreign.FullDestination;
import io.spillway.protocol.foreign.Pending;
import io.spillway.protocol.foreign.Transaction;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.message.Destinations;
import io.spillway.protocol.openwire.message.InboundMessages;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerAck;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.ProducerInfo;
import org.jspecify.annotations.Nullable;

/** A client's producers, and their sends. Owned by the client's executor. */
final class Producers {
  private static final long PRODUCER_BYTES = 256;

  /** With {@code trackMessages}, a client resends its last 128 KB, and counts 1 KB a message. */
  private static final int MAX_CLOSED = 128;

  private final Login login;
  private final Sessions sessions;
  private final Transactions transactions;
  private final Map<Key, Producer> open = new HashMap<>();

  /** Those whose messages may yet be resent, oldest first. */
  private final Map<Key, Producer> closed = new LinkedHashMap<>();

  private long windowBytes;

  private record Key(long session, long number) {
    static Key of(ProducerId id) {
      return new Key(id.getSessionId(), id.getValue());
    }
  }

  private static final class Producer {
    int windowBytes;
    @Nullable SendSequence sequence;
    @Nullable HostSession notedIn;

    long heapBytes() {
      return PRODUCER_BYTES + (sequence == null ? 0L : SendSequence.HEAP_BYTES);
    }
  }

  Producers(Login login, Sessions sessions, Transactions transactions) {
    this.login = login;
    this.sessions = sessions;
    this.transactions = transactions;
  }

  void open(ProducerInfo info) {
    Key key = Key.of(info.getProducerId());
    ActiveMQDestination destination = info.getDestination();
    Address address = destination == null ? null : Destinations.addressOf(destination);
    if (address != null) {
      sessions.get(key.session()).host.checkDestination(address);
    }
    Producer producer =
        open.computeIfAbsent(
            key, absent -> closed.containsKey(key) ? closed.remove(key) : newProducer());
    setWindow(producer, Math.max(0, info.getWindowSize()));
    if (address != null) {
      producer.notedIn = sessions.get(key.session()).host;
      producer.notedIn.noteProducer(key.number(), address);
    }
  }

  private void setWindow(Producer producer, int bytes) {
    if (bytes != producer.windowBytes) {
      windowBytes += bytes - producer.windowBytes;
      producer.windowBytes = bytes;
      login.wire().inbound().allowUnannouncedSends(2 * windowBytes); // A large send counts twice.
    }
  }

  private Producer newProducer() {
    return login.state().open(PRODUCER_BYTES, Producer::new);
  }

  void close(ProducerId id) {
    close(Key.of(id));
  }

  void closeAll(long session) {
    open.keySet().stream().filter(key -> key.session() == session).toList().forEach(this::close);
  }

  private void close(Key key) {
    Producer producer = open.remove(key);
    if (producer == null) {
      return;
    }
    setWindow(producer, 0);
    if (producer.notedIn != null) {
      producer.notedIn.forgetProducer(key.number());
      producer.notedIn = null;
    }
    if (producer.sequence == null) {
      forget(producer);
    } else {
      remember(key, producer);
    }
  }

  private void remember(Key key, Producer producer) {
    closed.put(key, producer);
    if (closed.size() > MAX_CLOSED) {
      forget(requireNonNull(closed.remove(closed.keySet().iterator().next())));
    }
  }

  private void forget(Producer producer) {
    login.state().release(producer.heapBytes());
    if (producer.sequence != null) {
      producer.sequence.close();
    }
  }

  /** Returns what drops a producer's resent messages. */
  private SendSequence sequenceOf(Key key) {
    Producer producer = open.getOrDefault(key, closed.get(key));
    if (producer == null) {
      producer = newProducer();
      remember(key, producer);
    }
    if (producer.sequence == null) {
      String name = "producer " + key.session() + " " + key.number() + " " + login.id();
      producer.sequence =
          login.state().open(SendSequence.HEAP_BYTES, () -> login.link().openSequence(name));
    }
    return producer.sequence;
  }

  void send(Request request, ActiveMQMessage message) {
    new Send(request, message, null).start();
  }

  /** Refuses a message of which only the head could be read. */
  void refuse(Request request, ActiveMQMessage head, Failure failure) {
    new Send(request, head, failure).start();
  }

  void releaseAccounts() {
    Stream.concat(open.values().stream(), closed.values().stream())
        .forEach(producer -> login.state().release(producer.heapBytes()));
    open.clear();
    closed.clear();
  }

  /** One send, which keeps what it has worked out while it waits for room. */
  private final class Send implements Runnable {
    private final Request request;
    private final ActiveMQMessage message;
    private final @Nullable Failure unreadable;
    private final @Nullable Object transactionKey;
    private Sessions.@Nullable Session session;
    private @Nullable EncodedMessage encoded;
    private @Nullable Pending<Void> roomToInflate;
    private int inflatedBytes;

    Send(Request request, ActiveMQMessage message, @Nullable Failure unreadable) {
      this.request = request;
      this.message = message;
      this.unreadable = unreadable;
      this.transactionKey =
          message.getTransactionId() == null
              ? null
              : Transactions.keyOf(message.getTransactionId());
    }

    void start() {
      if (transactionKey != null) {
        login.lines().run(transactionKey, request, this);
      } else {
        session = sessions.get(message.getProducerId().getSessionId());
        login.lines().run(session, request, this);
      }
    }

    @Override
    public void run() {
      boolean waits = false;
      try {
        if (unreadable != null) {
          fail(unreadable);
        } else {
          request.answer(
              transactionKey == null ? sendAlone() : sendIn(transactions.get(transactionKey)));
        }
      } catch (BrokerException e) {
        fail(Failure.of(e));
      } catch (WouldBlock e) {
        waits = true;
        throw e;
      } finally {
        if (!waits) {
          finish();
        }
      }
    }

    private Completion sendAlone() {
      HostSession host = requireNonNull(session).host;
      MessageId id = message.getMessageId();
      long number = id.getProducerSequenceId();
      if (login.usesFailover()
          && number > 0
          && id.getProducerId().equals(message.getProducerId())) {
        SendSequence sequence = sequenceOf(Key.of(message.getProducerId()));
        return send(
            session.full,
            (destination, stored) -> sequence.send(host, destination, stored, number));
      }
      return send(session.full, host::send);
    }

    /** The client replays a transaction only as a whole, so its sends need no sequence. */
    private Completion sendIn(Transaction transaction) {
      return transaction.takesWork()
          ? send(transaction.full(), transaction.host()::send)
          : Completion.DONE;
    }

    private Completion send(
        FullDestination full, BiFunction<Address, EncodedMessage, Completion> how) {
      EncodedMessage stored = encoded != null ? encoded : translate();
      encoded = stored;
      Address destination = stored.destination();
      return full.send(
          destination, request, !request.wantsAnswer(), () -> how.apply(destination, stored));
    }

    private EncodedMessage translate() {
      Server server = login.server();
      int bytes =
          message.isCompressed()
              ? InboundMessages.inflatedSize(message, login.host().maxMessageBytes())
              : 0;
      if (OutboundAccount.isLarge(bytes)) {
        if (roomToInflate == null) {
          roomToInflate =
              new Pending<>(() -> login.host().resources().acquire(server.inflation(), bytes));
        }
        roomToInflate.get();
        inflatedBytes = bytes;
      }
      return InboundMessages.translate(message, login.host().maxMessageBytes());
    }

    /** A client that waits for no answer takes the message to be part of its transaction. */
    private void fail(Failure failure) {
      Transaction transaction = transactionKey == null ? null : transactions.find(transactionKey);
      if (transaction != null && !request.wantsAnswer()) {
        transaction.doom("One of its sends failed. " + failure.text());
        request.answer();
      } else {
        request.refuse(failure);
      }
    }

    private void finish() {
      if (inflatedBytes > 0) {
        login.server().inflation().release(inflatedBytes);
      }
      Producer producer = request.wantsAnswer() ? null : open.get(Key.of(message.getProducerId()));
      if (producer != null && producer.windowBytes > 0) {
        var credit = new ProducerAck(message.getProducerId(), message.getSize());
        login.wire().replies().add(new Outbound.Plain(credit));
      }
    }
  }
}
