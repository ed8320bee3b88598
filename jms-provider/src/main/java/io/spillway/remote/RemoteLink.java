package io.spillway.remote;

import io.spillway.config.ClientRedelivery;
import io.spillway.config.ClientSettings;
import io.spillway.config.Endpoint;
import io.spillway.link.BodyLink;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerLink;
import io.spillway.link.SessionLink;
import io.spillway.link.XaLink;
import io.spillway.message.Address;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A connection to a remote broker, for as long as one socket lasts. Safe for several threads. */
final class RemoteLink implements BrokerLink, ClientTransport.Receiver {
  /** Connects one JMS connection to one of its brokers. */
  interface Opener {
    RemoteLink open(Endpoint endpoint, BiConsumer<RemoteLink, BrokerException> onLoss);
  }

  private final ClientTransport transport;
  private final RemoteBodies bodies;
  private final UUID token;
  private final int prefetch;
  private final StreamedSends streamed;
  private final BiConsumer<RemoteLink, BrokerException> onLoss;
  private final Map<Integer, RemoteSession> sessions = new ConcurrentHashMap<>();
  private final AtomicInteger lastNumber = new AtomicInteger();
  private volatile ClientRedelivery redelivery = ClientRedelivery.NONE;
  private volatile boolean alwaysSyncSend;
  private volatile boolean closed;

  RemoteLink(
      ClientTransport transport,
      UUID token,
      int prefetch,
      StreamedSends streamed,
      BiConsumer<RemoteLink, BrokerException> onLoss) {
    this.streamed = streamed;
    this.transport = transport;
    this.bodies = new RemoteBodies(transport);
    this.token = token;
    this.prefetch = prefetch;
    this.onLoss = onLoss;
    transport.start(this);
  }

  ClientTransport transport() {
    return transport;
  }

  UUID token() {
    return token;
  }

  @Override
  public void onFrame(Frame frame) {
    RemoteSession session = sessions.get(frame.session());
    if (session != null) {
      session.onFrame(frame);
    }
  }

  @Override
  public void onPause() {
    sessions.values().forEach(RemoteSession::onPause);
  }

  @Override
  public void onEnd(BrokerException why) {
    sessions.values().forEach(RemoteSession::onEnd);
    if (!closed) {
      onLoss.accept(this, why);
    }
  }

  @Override
  public void configure(ClientSettings settings) {
    redelivery = settings.redelivery();
    alwaysSyncSend = settings.alwaysSyncSend();
  }

  int prefetch() {
    return prefetch;
  }

  @Override
  public void claimClientId(String clientId) {
    transport.call(new FrameWriter(Op.CLAIM_CLIENT_ID, 0).putText(clientId));
  }

  @Override
  public void setStarted(boolean started) {
    transport.post(new FrameWriter(Op.STARTED, 0).putFlag(started));
  }

  @Override
  public RemoteSession openSession(SessionLink.Mode mode) {
    return openSession(mode, null, false);
  }

  @Override
  public RemoteSession openStagingSession() {
    return openSession(SessionLink.Mode.DIRECT, null, true);
  }

  /** Opens a session whose progress the broker remembers, if it is given an id. */
  RemoteSession openSession(SessionLink.Mode mode, @Nullable UUID ledgerId, boolean staging) {
    int number = nextNumber();
    var request =
        new FrameWriter(Op.OPEN_SESSION, number).putChoice(mode).putFlag(ledgerId != null);
    if (ledgerId != null) {
      request.putId(ledgerId);
    }
    boolean hasPolicy = !redelivery.equals(ClientRedelivery.NONE);
    request.putFlag(staging).putFlag(hasPolicy);
    Frame reply = transport.call(hasPolicy ? request.putRedelivery(redelivery) : request);

    var sender = new Sender(transport, number, streamed, alwaysSyncSend);
    var session = new RemoteSession(this, number, mode, sender, reply);
    if (hasPolicy && !reply.readOptionalFlag()) {
      session.close();
      throw new BrokerException(
          BrokerException.Reason.ILLEGAL_STATE,
          "The broker at "
              + transport
              + " is too old to take a client's redelivery policy. Upgrade it, or give the policy to the broker.");
    }
    sessions.put(number, session);
    return session;
  }

  /** Returns a positive number for a session, a consumer or a temporary destination. */
  int nextNumber() {
    return lastNumber.updateAndGet(last -> last % Integer.MAX_VALUE + 1);
  }

  /** Waits for the broker to handle what this factory's sessions have sent without waiting. */
  void awaitStreamedSends() {
    streamed.catchUp();
  }

  void forget(int session) {
    sessions.remove(session);
  }

  @Override
  public Address createTemporary(Address.Kind kind) {
    return createTemporary(kind, nextNumber());
  }

  /** The same number gives the same address on every link of one JMS connection. */
  Address createTemporary(Address.Kind kind, long number) {
    return transport
        .call(new FrameWriter(Op.CREATE_TEMPORARY, 0).putChoice(kind).putLong(number))
        .readAddress();
  }

  @Override
  public void deleteTemporary(Address address) {
    transport.call(new FrameWriter(Op.DELETE_TEMPORARY, 0).putAddress(address));
  }

  @Override
  public void unsubscribe(String subscriptionName) {
    transport.call(new FrameWriter(Op.UNSUBSCRIBE, 0).putText(subscriptionName));
  }

  @Override
  public BodyLink bodies() {
    return bodies;
  }

  @Override
  public XaLink xa() {
    return new RemoteXa(() -> transport);
  }

  /** Waits for the broker to confirm, so that the client id is free once this returns. */
  @Override
  public void close() {
    closed = true;
    try {
      if (!transport.hasEnded()) {
        transport.call(new FrameWriter(Op.CLOSE, 0));
      }
    } finally {
      transport.close();
    }
  }

  /** Closes the socket without a CLOSE frame, so that the broker keeps the session ledgers. */
  void abandon() {
    closed = true;
    transport.close();
  }
}
