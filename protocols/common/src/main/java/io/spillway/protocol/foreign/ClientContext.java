package io.spillway.protocol.foreign;

import io.spillway.link.HostLink;
import io.spillway.link.Identity;
import io.spillway.protocol.StateAccount;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** What the parts that serve one logged-in client share. */
public class ClientContext<F> {
  private final Wire<F> wire;
  private final Executor executor;
  private final WaitingLines lines;
  private final HostLink link;
  private final @Nullable Identity user;
  private final @Nullable String clientId;
  private final Dispatcher dispatcher;
  private final AcceptedMessages accepted;

  ClientContext(
      Wire<F> wire,
      Executor executor,
      WaitingLines lines,
      HostLink link,
      @Nullable Identity user,
      @Nullable String clientId) {
    this.wire = wire;
    this.executor = executor;
    this.lines = lines;
    this.link = link;
    this.user = user;
    this.clientId = clientId;
    this.dispatcher = new Dispatcher(wire, executor);
    this.accepted = new AcceptedMessages(wire.socket());
  }

  /** Makes a view of a context, for a protocol that has more to add. */
  protected ClientContext(ClientContext<F> shared) {
    this.wire = shared.wire;
    this.executor = shared.executor;
    this.lines = shared.lines;
    this.link = shared.link;
    this.user = shared.user;
    this.clientId = shared.clientId;
    this.dispatcher = shared.dispatcher;
    this.accepted = shared.accepted;
  }

  public final Wire<F> wire() {
    return wire;
  }

  public final Host host() {
    return wire.host();
  }

  public final StateAccount state() {
    return wire.state();
  }

  /** Returns what runs all of the client's work, and owns the state of its parts. */
  public final Executor executor() {
    return executor;
  }

  public final WaitingLines lines() {
    return lines;
  }

  public final HostLink link() {
    return link;
  }

  /** Returns null for an anonymous client. */
  public final @Nullable Identity user() {
    return user;
  }

  public final @Nullable String clientId() {
    return clientId;
  }

  public final Dispatcher dispatcher() {
    return dispatcher;
  }

  public final AcceptedMessages accepted() {
    return accepted;
  }
}
