package io.spillway.broker;

import static java.util.Objects.requireNonNullElse;

import io.spillway.broker.audit.Actor;
import io.spillway.broker.audit.Audit;
import io.spillway.broker.error.BrokerErrors;
import io.spillway.config.BrokerSettings;
import io.spillway.config.JaasSettings;
import io.spillway.config.Rights;
import io.spillway.link.BrokerException;
import io.spillway.link.Identity;
import io.spillway.message.Fingerprint;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who may log in, and with what rights, under the settings in force. It checks the passwords in the
 * settings itself, and any others through JAAS. Safe for several threads.
 */
public final class Accounts {
  /** One for the JVM, since a login outlives the broker of a cluster's node. */
  private static final long PEPPER = UUID.randomUUID().getLeastSignificantBits();

  /** Replaced as a whole, so that no login sees half of a reload. */
  private record Rules(BrokerSettings settings, @Nullable JaasLogins jaas) {}

  private final Audit audit = new Audit();
  private final PasswordChecks passwords = new PasswordChecks();
  private final ClassLoader moduleLoader = contextLoader();
  private volatile Rules rules;

  /** Throws {@link IllegalArgumentException} if JAAS is wanted and cannot work. */
  public Accounts(BrokerSettings settings) {
    this.rules = rulesFor(settings);
  }

  /** Throws as the constructor does. */
  static void check(BrokerSettings settings) {
    JaasSettings jaas = settings.jaas();
    if (jaas != null) {
      JaasConfiguration.check(jaas, contextLoader());
    }
  }

  private static ClassLoader contextLoader() {
    return requireNonNullElse(
        Thread.currentThread().getContextClassLoader(), Accounts.class.getClassLoader());
  }

  private Rules rulesFor(BrokerSettings settings) {
    JaasSettings jaas = settings.jaas();
    return new Rules(settings, jaas == null ? null : new JaasLogins(jaas, settings, moduleLoader));
  }

  /**
   * Puts other users and rights in force, and reads the JAAS configuration again. If it throws
   * {@link IllegalArgumentException}, nothing has changed.
   */
  public void reload(BrokerSettings settings) {
    rules = rulesFor(settings);
    passwords.forgetAllBut(settings);
  }

  public Audit audit() {
    return audit;
  }

  /** Checks a login from this JVM. */
  public @Nullable Identity authenticate(@Nullable String user, @Nullable String password) {
    return authenticate(user, password, "");
  }

  /** Waits for {@link #check}, and returns the user, or null for an anonymous client. */
  public @Nullable Identity authenticate(
      @Nullable String user, @Nullable String password, String clientAddress) {
    try {
      return check(user, password, clientAddress).get().orElse(null);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new BrokerException(
          BrokerException.Reason.INTERRUPTED, "The thread was interrupted while it logged in.", e);
    }
  }

  /** As {@link io.spillway.link.HostBroker#authenticate}. A refusal goes to the audit log. */
  public CompletableFuture<Optional<Identity>> check(
      @Nullable String user, @Nullable String password, String clientAddress) {
    var actor = new Actor(user == null || user.isEmpty() ? null : user, clientAddress);
    return check(rules, actor, password)
        .whenComplete(
            (identity, thrown) -> {
              if (thrown != null) {
                recordRefusal(actor, thrown);
              }
            });
  }

  private void recordRefusal(Actor actor, Throwable thrown) {
    Throwable cause = thrown instanceof CompletionException ? thrown.getCause() : thrown;
    // A browser first asks with no name, which must not use up the lines for wrong passwords.
    String action = actor.user() == null ? "anonymous-login" : "login";
    String reason = String.valueOf(requireNonNullElse(cause, thrown).getMessage());
    audit.record(actor, action, "", Audit.Result.REFUSED, reason);
  }

  private CompletableFuture<Optional<Identity>> check(
      Rules now, Actor actor, @Nullable String password) {
    String user = actor.user();
    if (user == null || !now.settings.checksPasswords()) {
      String refusal = "This broker needs a user name and password (allowAnonymous=false).";
      return now.settings.allowAnonymous()
          ? CompletableFuture.completedFuture(Optional.empty())
          : CompletableFuture.failedFuture(BrokerErrors.security(refusal));
    }
    if (now.jaas != null && !now.settings.users().containsKey(user)) {
      return now.jaas.check(user, password, actor.host()).thenApply(Optional::of);
    }
    return passwords
        .match(now.settings, user, password, actor.host())
        .thenApply(
            stored ->
                Optional.of(new Identity(user, Set.of(), Identity.Proof.PASSWORD, idOf(stored))));
  }

  private static String idOf(String storedPassword) {
    return Fingerprint.hexOf(PEPPER + storedPassword);
  }

  /**
   * Tells whether a login would still be accepted, as far as the settings can say. It is false once
   * a reload has removed the user, or the password that the login gave.
   */
  public boolean isCurrent(@Nullable Identity user) {
    BrokerSettings settings = rules.settings;
    if (user == null || user.proof() != Identity.Proof.PASSWORD) {
      return admits(settings, user);
    }
    List<String> stored = settings.passwordsOf(user.name());
    return stored.stream().map(Accounts::idOf).anyMatch(user.passwordId()::equals);
  }

  private static boolean admits(BrokerSettings settings, @Nullable Identity user) {
    if (user == null) {
      return settings.allowAnonymous();
    }
    return switch (user.proof()) {
      case PASSWORD -> settings.users().containsKey(user.name());
      case JAAS -> settings.jaas() != null;
      case CERTIFICATE -> true;
    };
  }

  /** Returns a view of a user's rights that follows each reload, and is cheap to read. */
  public Supplier<Rights> rightsOf(@Nullable Identity user) {
    return new LiveRights(user);
  }

  private final class LiveRights implements Supplier<Rights> {
    private record Known(Rules under, Rights rights) {}

    private final @Nullable Identity user;
    private volatile @Nullable Known known;

    LiveRights(@Nullable Identity user) {
      this.user = user;
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Every send comes here.
    public Rights get() {
      Rules now = rules;
      Known last = known;
      if (last == null || last.under != now) {
        last = new Known(now, under(now.settings));
        known = last;
      }
      return last.rights;
    }

    private Rights under(BrokerSettings settings) {
      if (!admits(settings, user)) {
        return Rights.REVOKED;
      }
      return user == null
          ? settings.rightsOf(null, Set.of())
          : settings.rightsOf(user.name(), user.groups());
    }
  }
}
