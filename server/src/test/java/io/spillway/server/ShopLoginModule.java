package io.spillway.server;

import java.io.IOException;
import java.security.Principal;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.FailedLoginException;
import javax.security.auth.login.LoginException;
import javax.security.auth.spi.LoginModule;

/** Lets in any name with any password but "wrong", and gives the password as the role. */
public final class ShopLoginModule implements LoginModule {
  /** The names that it has been asked about. */
  static final Queue<String> ASKED = new ConcurrentLinkedQueue<>();

  /** Each login waits for this, deaf to interrupts. */
  static volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

  /** Named as Artemis's is. */
  private record RolePrincipal(String getName) implements Principal {}

  private Subject subject;
  private CallbackHandler handler;

  public ShopLoginModule() {}

  @Override
  public void initialize(
      Subject subject, CallbackHandler handler, Map<String, ?> shared, Map<String, ?> options) {
    this.subject = subject;
    this.handler = handler;
  }

  @Override
  public boolean login() throws LoginException {
    var name = new NameCallback("name");
    var password = new PasswordCallback("password", false);
    try {
      handler.handle(new Callback[] {name, password});
    } catch (IOException | UnsupportedCallbackException e) {
      throw new IllegalStateException(e);
    }
    CompletableFuture<Void> mine = gate; // Before a test can see the name, and change the gate.
    ASKED.add(name.getName());
    mine.join();
    String role = new String(password.getPassword());
    if (role.equals("wrong")) {
      throw new FailedLoginException();
    }
    return subject.getPrincipals().add(new RolePrincipal(role));
  }

  @Override
  public boolean commit() {
    return true;
  }

  @Override
  public boolean abort() {
    return true;
  }

  @Override
  public boolean logout() {
    return true;
  }
}
