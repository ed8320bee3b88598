package io.spillway.broker;

import io.spillway.config.BrokerSettings;
import io.spillway.config.JaasSettings;
import io.spillway.link.Identity;
import java.io.IOException;
import java.security.Principal;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.CallbackHandler;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.PasswordCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.FailedLoginException;
import javax.security.auth.login.LoginContext;
import javax.security.auth.login.LoginException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs the login modules for a name and password, and reads their result. Immutable. */
final class JaasDomain {
  private static final Logger LOG = LoggerFactory.getLogger(JaasDomain.class);
  private static final int MAX_NAME_LENGTH = 256;
  private static final int MAX_GROUPS = 32;
  private static final int MAX_CAUSES = 16;

  /**
   * Holds nothing that has a meaning in an LDAP filter, a DN or a log. The broker cannot escape a
   * name instead, since only the module knows where it will put it.
   */
  private static final Pattern NAME =
      Pattern.compile("[\\p{L}\\p{M}\\p{N}._@'-]++(?: [\\p{L}\\p{M}\\p{N}._@'-]++)*+");

  /** By name, so that the broker needs neither java.naming nor java.sql. */
  private static final Pattern OUTAGE =
      Pattern.compile("javax\\.naming\\.(?!AuthenticationException|InvalidName).*|java\\.sql\\..*");

  private final String name;
  private final JaasConfiguration configuration;
  private final Set<String> roles;
  private final Set<String> listedUsers = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

  JaasDomain(JaasSettings settings, BrokerSettings broker, ClassLoader loader) {
    this.name = settings.domain();
    this.configuration = new JaasConfiguration(settings, loader);
    this.roles = broker.roles();
    listedUsers.addAll(broker.users().keySet());
  }

  /** Tells whether a name is plain text, and could not be taken for a user in the settings. */
  boolean admitsName(String user) {
    return user.length() <= MAX_NAME_LENGTH
        && NAME.matcher(user).matches()
        && !listedUsers.contains(user);
  }

  /** Blocks for as long as the modules do. They are loaded by the thread's context loader. */
  Identity logIn(String user, String password) throws LoginException {
    var subject = new Subject();
    var context = new LoginContext(name, subject, answering(user, password), configuration);
    context.login();
    try {
      return identityOf(user, subject.getPrincipals());
    } finally {
      try {
        context.logout();
      } catch (LoginException e) {
        LOG.debug("A login module failed to log out", e);
      }
    }
  }

  private static CallbackHandler answering(String user, String password) {
    return callbacks -> {
      for (Callback callback : callbacks) {
        if (callback instanceof NameCallback question) {
          question.setName(user);
        } else if (callback instanceof PasswordCallback question) {
          question.setPassword(password.toCharArray());
        } else {
          throw new UnsupportedCallbackException(callback);
        }
      }
    };
  }

  /** JAAS has no type for a user or a group, but each product gives its own the same names. */
  private Identity identityOf(String given, Set<Principal> principals) throws LoginException {
    Set<String> users = new HashSet<>();
    Set<String> groups = new HashSet<>();
    for (Principal principal : principals) {
      String kind = principal.getClass().getSimpleName();
      String text = principal.getName();
      if (kind.endsWith("GroupPrincipal") || kind.endsWith("RolePrincipal")) {
        groups.add(text);
      } else if (kind.endsWith("UserPrincipal")) {
        if (text.startsWith(JaasConfiguration.ROLE_MARK)) {
          groups.add(text.substring(JaasConfiguration.ROLE_MARK.length()));
        } else {
          users.add(text);
        }
      }
    }
    // Each connection keeps its groups, since a reload may give one a role. But not thousands.
    if (groups.size() > MAX_GROUPS) {
      groups.retainAll(roles);
    }
    if (users.isEmpty() || users.contains(given)) {
      return new Identity(given, groups, Identity.Proof.JAAS, "");
    }
    // A guest module lets in any name as its guest, who must not own what that name owns.
    String user = users.iterator().next();
    if (users.size() > 1 || !admitsName(user)) {
      throw new FailedLoginException("The modules gave no single usable name, but " + users);
    }
    return new Identity(user, groups, Identity.Proof.JAAS, "");
  }

  /** Tells whether a module could not ask its server. Most report that as a failed login. */
  static boolean isOutage(LoginException failure) {
    Throwable cause = failure;
    for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++) {
      if (cause instanceof IOException || OUTAGE.matcher(cause.getClass().getName()).matches()) {
        return true;
      }
      cause = cause.getCause();
    }
    return false;
  }
}
