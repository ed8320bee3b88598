package io.spillway.protocol.stomp;

import io.spillway.config.Printable;
import io.spillway.link.Completion;
import io.spillway.link.HostSession;
import io.spillway.link.SessionLink.Acknowledgement;
import io.spillway.message.Address;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.Receiver;
import io.spillway.protocol.stomp.codec.ClientFrame;
import io.spillway.protocol.stomp.codec.Command;
import io.spillway.protocol.stomp.codec.ServerFrame;
import io.spillway.protocol.stomp.codec.Version;
import io.spillway.protocol.stomp.message.DestinationNames;
import io.spillway.protocol.stomp.message.OutboundMessages;
import io.spillway.protocol.stomp.message.Transformation;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A client's subscriptions, and the frames that name them. Owned by the client's executor. */
final class Subscriptions {
  /** The {@code ack} header of STOMP 1.2: a subscription's number, and the broker's id. */
  private static final Pattern ACK_ID = Pattern.compile("(\\d{1,18})-(\\d{1,19})");

  private final ClientContext<ServerFrame> context;
  private final Version version;
  private final HostSession session;
  private final DestinationNames names;
  private final Map<Long, Subscription> byNumber = new LinkedHashMap<>();
  private final Map<String, Subscription> byId = new HashMap<>();
  private long lastNumber;

  /** Only STOMP 1.0 allows one with no id. */
  private record Subscription(
      long number, @Nullable String id, Address source, Receiver receiver, long heapBytes) {}

  Subscriptions(
      ClientContext<ServerFrame> context,
      Version version,
      HostSession session,
      DestinationNames names) {
    this.context = context;
    this.version = version;
    this.session = session;
    this.names = names;
  }

  private @Nullable String idIn(ClientFrame frame) {
    String id = version == Version.V1_0 ? frame.header("id") : frame.required("id");
    return id == null ? null : Request.checkedId(id);
  }

  void subscribe(Request request, ClientFrame frame) {
    String id = idIn(frame);
    if (id != null && byId.containsKey(id)) {
      throw Request.invalid(
          "There is a subscription with the id " + Printable.quote(id) + " already.");
    }
    Address source = names.addressIn(frame);
    var headers = new SubscribeHeaders(frame);
    AckMode mode = AckMode.of(frame.header("ack"));
    long number = ++lastNumber;
    var messages =
        new OutboundMessages(
            names,
            version,
            id,
            Transformation.named(frame.header(Transformation.HEADER)),
            context.host().maxMessageBytes());
    String ackPrefix = version == Version.V1_2 && mode != AckMode.AUTO ? number + "-" : null;
    var writer = new FrameWriter(context.wire().socket().out(), messages, ackPrefix);
    long heapBytes = heapBytesOf(source, headers.selector());
    Receiver receiver =
        context
            .state()
            .openCounted(
                heapBytes,
                () ->
                    headers.isBrowser()
                        ? new ServedBrowser(context, writer, session, source, headers.selector())
                        : new ServedConsumer(
                            context,
                            writer,
                            session,
                            headers.spec(source, context.host().broker().settings()),
                            mode,
                            headers.prefetch(source)));
    var subscription = new Subscription(number, id, source, receiver, heapBytes);
    byNumber.put(number, subscription);
    if (id != null) {
      byId.put(id, subscription);
    }
    request.answer();
    // The receipt may be waiting behind a sync, and must come before the messages.
    context.wire().replies().afterEarlier(() -> writer.start(receiver));
  }

  private long heapBytesOf(Address source, @Nullable String selector) {
    return 2 * (StateAccount.CONSUMER_BYTES + 2L * source.name().length())
        + (selector == null ? 0 : context.host().broker().heapBytesOf(selector));
  }

  /**
   * With Classic's header it only deletes a durable subscription, which must not be in use. With
   * Artemis's it first closes the subscription.
   */
  void unsubscribe(Request request, ClientFrame frame) {
    String durableName = new SubscribeHeaders(frame).durableName();
    if (frame.header(SubscribeHeaders.SUBSCRIPTION_NAME) == null) {
      Subscription subscription = namedIn(frame);
      if (subscription != null) {
        close(subscription);
      } else if (durableName == null) {
        throw Request.invalid("The UNSUBSCRIBE names no subscription of this connection.");
      }
    }
    if (durableName != null) {
      context.link().unsubscribe(durableName);
    }
    request.answer();
  }

  private @Nullable Subscription namedIn(ClientFrame frame) {
    String id = idIn(frame);
    if (id != null) {
      return byId.get(id);
    }
    Address source = names.addressIn(frame);
    return byNumber.values().stream()
        .filter(each -> each.source().equals(source))
        .findFirst()
        .orElse(null);
  }

  private void close(Subscription subscription) {
    byNumber.remove(subscription.number());
    byId.remove(subscription.id());
    try {
      subscription.receiver().stop();
      if (subscription.receiver() instanceof ServedConsumer consumer) {
        consumer.close();
      }
    } finally {
      releaseAccounts(subscription);
    }
  }

  // Acknowledging

  /** Applies an ACK or a NACK that is in no transaction. */
  Completion settle(ClientFrame frame, boolean wantsReceipt) {
    Settlement settlement = find(frame).orElse(null);
    if (settlement == null) {
      return Completion.DONE;
    }
    settlement.apply();
    return wantsReceipt
        ? settlement.consumer().source().flushAccepted(Acknowledgement.EXPLICIT)
        : Completion.DONE;
  }

  /** Returns what an ACK or a NACK means, which is nothing for an ACK of a browsed message. */
  Optional<Settlement> find(ClientFrame frame) {
    boolean rejects = frame.command() == Command.NACK;
    String named = frame.required(version == Version.V1_2 ? "id" : "message-id");
    Matcher ackId = ACK_ID.matcher(version == Version.V1_2 ? named : "");
    Collection<Subscription> candidates = candidatesFor(frame, ackId);
    for (Subscription candidate : candidates) {
      if (candidate.receiver() instanceof ServedConsumer consumer) {
        long id =
            version == Version.V1_2 ? Long.parseUnsignedLong(ackId.group(2)) : consumer.idOf(named);
        if (consumer.awaitsAck(id)) {
          return Optional.of(consumer.settlementOf(id, rejects));
        }
      } else if (!rejects && candidates.size() == 1) {
        return Optional.empty();
      }
    }
    throw Request.invalid(
        "Unexpected %s: no message of this connection awaits one under %s%s."
            .formatted(
                frame.command(),
                Printable.quote(named),
                version == Version.V1_2 ? ", which must be its 'ack' header" : ""));
  }

  private Collection<Subscription> candidatesFor(ClientFrame frame, Matcher ackId) {
    Subscription named;
    if (version == Version.V1_2) {
      named = ackId.matches() ? byNumber.get(Long.valueOf(ackId.group(1))) : null;
    } else if (frame.header("subscription") != null) {
      named = byId.get(frame.header("subscription"));
    } else {
      return byNumber.values();
    }
    return named == null ? List.of() : List.of(named);
  }

  // Ending

  /** Takes no more messages, since the client has asked to go. */
  void leave() {
    stop();
    for (Subscription each : byNumber.values()) {
      if (each.receiver() instanceof ServedConsumer consumer) {
        consumer.leave();
      }
    }
  }

  void stop() {
    byNumber.values().forEach(each -> each.receiver().stop());
  }

  void releaseAccounts() {
    byNumber.values().forEach(this::releaseAccounts);
    byNumber.clear();
    byId.clear();
  }

  private void releaseAccounts(Subscription closed) {
    if (closed.receiver() instanceof ServedConsumer consumer) {
      consumer.releaseAccounts();
    }
    context.state().releaseCounted(closed.heapBytes());
  }
}
