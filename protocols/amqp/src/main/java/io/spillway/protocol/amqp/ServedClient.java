package io.spillway.protocol.amqp;

import io.spillway.protocol.amqp.codec.FrameEncoder;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.ForeignClient;
import io.spillway.protocol.foreign.Temporaries;
import io.spillway.wire.ProtocolViolationException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** One open connection, whose frames it hands to its sessions. Owned by the client's executor. */
final class ServedClient implements ForeignClient {
  private final ClientContext<Outbound> context;
  private final String containerId;
  private final int maxFrameBytes;
  private final Replies replies;
  private final Transactions transactions;
  private final Temporaries temporaries;

  /** The sessions by the client's channels. One that it has ended is here no more. */
  private final Map<Integer, ServedSession> byChannel = new HashMap<>();

  /** The sessions by the server's channels, until the server too has ended them. */
  private final Map<Integer, ServedSession> sessions = new HashMap<>();

  private final Set<MessageParts> chargedParts = new HashSet<>(0);
  private final BitSet usedChannels = new BitSet();
  private volatile @Nullable String clientId;
  private long lastProducer;

  ServedClient(ClientContext<Outbound> context, Open open) {
    this.context = context;
    this.containerId = open.getContainerId();
    this.maxFrameBytes = (int) Math.min(open.getMaxFrameSize(), FrameEncoder.MAX_FRAME_BYTES);
    this.replies = new Replies(context);
    this.transactions = new Transactions(context, replies);
    this.temporaries = new Temporaries(context);
    this.clientId = context.clientId();
  }

  @Override
  public ClientContext<Outbound> context() {
    return context;
  }

  @Override
  public @Nullable String clientId() {
    return clientId;
  }

  Replies replies() {
    return replies;
  }

  Transactions transactions() {
    return transactions;
  }

  Temporaries temporaries() {
    return temporaries;
  }

  /** Returns the messages on their way in that hold part of the client's account. */
  Set<MessageParts> chargedParts() {
    return chargedParts;
  }

  /** Returns the size of the largest frame that the client is sent. */
  int maxFrameBytes() {
    return maxFrameBytes;
  }

  long nextProducerNumber() {
    return ++lastProducer;
  }

  /** Makes the container id the client id, which a subscription by name needs. */
  void claimClientId() {
    if (clientId == null && !containerId.isEmpty()) {
      context.link().claimClientId(containerId);
      clientId = containerId;
    }
  }

  void handle(Request request, InboundFrame frame) {
    if (frame.body() instanceof Begin begin) {
      begin(frame.channel(), begin);
      request.finish();
      return;
    }
    ServedSession session = byChannel.get(frame.channel());
    if (session == null) {
      throw new ProtocolViolationException(
          "it used channel " + frame.channel() + ", which has no session");
    }
    if (frame.body() instanceof End end) {
      byChannel.remove(frame.channel());
      session.end(request, end.getError() != null);
    } else {
      session.handle(request, frame);
    }
  }

  private void begin(int clientChannel, Begin begin) {
    int channel = usedChannels.nextClearBit(0);
    if (byChannel.containsKey(clientChannel) || begin.hasRemoteChannel() || channel > 0xffff) {
      throw new ProtocolViolationException(
          "it began a session on channel " + clientChannel + ", where none can begin");
    }
    context.state().charge(ServedSession.HEAP_BYTES);
    var session = new ServedSession(this, channel, begin);
    usedChannels.set(channel);
    sessions.put(channel, session);
    byChannel.put(clientChannel, session);
    session.answerBegin(clientChannel);
  }

  /** Frees the channel of a session that has ended. */
  void forget(int channel) {
    sessions.remove(channel);
    usedChannels.clear(channel);
  }

  /** Sends no more messages, since the client is closing. */
  void stopDeliveries(boolean afterError) {
    sessions.values().forEach(session -> session.stopDeliveries(afterError));
  }

  @Override
  public void stop() {
    stopDeliveries(false);
    sessions.values().forEach(ServedSession::abortWaits);
    transactions.abortWaits();
  }

  @Override
  public void releaseAccounts() {
    sessions.values().forEach(ServedSession::releaseAccounts);
    sessions.clear();
    List.copyOf(chargedParts).forEach(MessageParts::close);
    transactions.releaseAccounts();
    temporaries.releaseAccounts();
  }
}
