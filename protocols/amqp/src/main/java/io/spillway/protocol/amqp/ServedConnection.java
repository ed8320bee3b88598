package io.spillway.protocol.amqp;

import io.spillway.link.BrokerException;
import io.spillway.link.Identity;
import io.spillway.protocol.Credentials;
import io.spillway.protocol.amqp.codec.FrameDecoder;
import io.spillway.protocol.amqp.codec.InboundFrame;
import io.spillway.protocol.amqp.codec.Outbound;
import io.spillway.protocol.foreign.ClientContext;
import io.spillway.protocol.foreign.ForeignConnection;
import io.spillway.protocol.foreign.Host;
import io.spillway.protocol.foreign.Pending;
import io.spillway.protocol.foreign.Wire;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** One client's socket: its login, its open and its close. */
final class ServedConnection extends ForeignConnection<Outbound, ServedClient> {
  private volatile @Nullable Identity user;
  private boolean closing;

  ServedConnection(Wire<Outbound> wire, boolean overLimit) {
    super(wire, overLimit);
  }

  /** Checks what SASL has given, and runs an action if the client may go on. */
  void logIn(Credentials credentials, Runnable onSuccess) {
    Outbound outcome = new Outbound.Sasl(new SaslOutcome().setCode(SaslCode.OK));
    answerLogin(() -> identify(credentials), credentials, outcome, onSuccess);
  }

  /**
   * Opens the broker's connection, and runs an action if that has worked.
   *
   * @param withoutSasl null if the client has logged in already
   */
  void open(Open open, @Nullable Credentials withoutSasl, Runnable onSuccess) {
    answerLogin(
        () ->
            (withoutSasl == null ? CompletableFuture.completedFuture(null) : identify(withoutSasl))
                .thenCompose(known -> connect(open)),
        withoutSasl,
        new Outbound.Plain(0, ownOpen()),
        onSuccess);
  }

  private CompletableFuture<Void> connect(Open open) {
    Function<ClientContext<Outbound>, ServedClient> serve =
        context -> new ServedClient(context, open);
    if (Capabilities.has(open.getDesiredCapabilities(), Capabilities.SOLE_CONNECTION)) {
      return connect(user, open.getContainerId(), serve);
    }
    // It may open several connections from one container, and takes the id only to subscribe.
    return awaitClientId(open.getContainerId())
        .exceptionally(stillClosing -> null)
        .thenCompose(free -> connect(user, null, serve));
  }

  private CompletableFuture<Void> identify(Credentials credentials) {
    return authenticate(credentials).thenAccept(known -> user = known.orElse(null));
  }

  private void answerLogin(
      Supplier<CompletableFuture<Void>> check,
      @Nullable Credentials credentials,
      Outbound answer,
      Runnable onSuccess) {
    var outcome = new Pending<Void>(check);
    add(
        Request.none(wire()),
        false,
        () -> {
          try {
            outcome.get();
            wire().socket().out().send(answer);
            onSuccess.run();
          } catch (BrokerException e) {
            String ofOpen = "its open was refused. " + e.getMessage();
            wire().socket().drop(e, credentials != null ? credentials.describe(e) : ofOpen);
          }
        });
  }

  private Open ownOpen() {
    Host host = wire().host();
    // The standard asks for half of the real limit, so that a late heartbeat does no harm.
    long idleMillis = host.resources().settings().heartbeatTimeout().toMillis() / 2;
    return new Open()
        .setContainerId(host.broker().storeId())
        .setMaxFrameSize(FrameDecoder.MAX_FRAME_BYTES)
        .setIdleTimeout(Math.min(idleMillis, Integer.MAX_VALUE))
        .setOfferedCapabilities(
            Capabilities.SOLE_CONNECTION,
            Capabilities.ANONYMOUS_RELAY,
            Capabilities.DELAYED_DELIVERY,
            Capabilities.SHARED_SUBSCRIPTIONS)
        .setProperties(Map.of(Symbol.valueOf("product"), "Spillway"));
  }

  /** Takes a frame on the event loop. */
  void accept(Request request, InboundFrame frame) {
    add(request, mayWaitForSync(frame.body()), () -> handle(request, frame));
  }

  private static boolean mayWaitForSync(Object body) {
    return body instanceof Attach
        || body instanceof Detach
        || body instanceof End
        || (body instanceof Disposition outcome && outcome.getState() instanceof Rejected);
  }

  private void handle(Request request, InboundFrame frame) {
    ServedClient current = client();
    if (current == null || closing) {
      request.releaseNow();
    } else if (frame.body() instanceof Close close) {
      closing = true;
      current.stopDeliveries(close.getError() != null);
      logOut(request, () -> answerClose(request, current));
    } else {
      current.handle(request, frame);
    }
  }

  private void answerClose(Request request, ServedClient closed) {
    closed.replies().add(0, new Close());
    wire().replies().afterEarlier(() -> wire().socket().out().whenWritten(this::hangUp));
    request.finish();
  }

  @Override
  protected void afterTurn() {
    ServedClient current = client();
    if (current != null) {
      current.replies().endTurn();
    }
  }
}
