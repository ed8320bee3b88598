package io.spillway.config;

import java.util.Optional;
import java.util.Set;

/** Checks the settings about users, rights and roles against each other. */
record AccessChecks(BrokerSettings broker, Settings given) {
  /** Throws {@link IllegalArgumentException}. It passes a setting that is about something else. */
  void check(Assignment assignment) {
    SettingKey key = assignment.key();
    switch (assignment.setting()) {
      case MAY_SEND, MAY_CONSUME, MAY_VIEW, MAY_MANAGE -> checkGrantee(key);
      case OLD_PASSWORDS -> checkHasPassword(key);
      case ROLES -> {
        checkGrantee(key);
        ((Roles) assignment.value()).checkAllExist(key, broker.roles());
      }
      case ROLE_MAY_SEND, ROLE_MAY_CONSUME, ROLE_MAY_VIEW, ROLE_MAY_MANAGE -> Roles.checkName(key);
      case ALLOW_ANONYMOUS -> checkSomebodyCanConnect();
      default -> {}
    }
  }

  private void checkSomebodyCanConnect() {
    if (!broker.allowAnonymous() && users().isEmpty() && !hasUnlistedUsers()) {
      throw new IllegalArgumentException(
          "With allowAnonymous=false and no users, nobody could connect. Add users.NAME=PASSWORD.");
    }
  }

  private void checkHasPassword(SettingKey old) {
    if (!users().contains(old.qualifier())) {
      throw new IllegalArgumentException(
          "Setting %s is for a user who does not exist. Correct the name, or remove it."
              .formatted(Printable.quote(old.text())));
    }
  }

  private boolean hasUnlistedUsers() {
    return broker.jaas() != null || PortSettings.anyAsksForCertificates(given);
  }

  /** Refuses a right for an unknown user, unless JAAS or a certificate could name that user. */
  private void checkGrantee(SettingKey right) {
    String name = right.qualifier();
    if (users().isEmpty() || users().contains(name) || name.equals(Rights.EVERYBODY)) {
      return;
    }
    Optional<String> inOtherCase = users().stream().filter(name::equalsIgnoreCase).findAny();
    if (inOtherCase.isPresent() || !hasUnlistedUsers()) {
      String advice =
          inOtherCase.isPresent()
              ? "Names are case-sensitive: write " + Printable.quote(inOtherCase.get()) + "."
              : "Correct the name, add the user, or remove the right.";
      throw new IllegalArgumentException(
          "Setting %s is for a user who does not exist. %s"
              .formatted(Printable.quote(right.text()), advice));
    }
  }

  private Set<String> users() {
    return broker.users().keySet();
  }
}
