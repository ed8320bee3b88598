package io.spillway.server.convert;

import io.spillway.config.DestinationPattern;
import io.spillway.config.Rights;
import io.spillway.config.Rights.Right;
import io.spillway.config.Setting;
import io.spillway.config.VirtualTopics;
import io.spillway.message.Advisory;
import io.spillway.server.convert.Conversion.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Converts Classic's plugins for authentication and authorization. */
final class ClassicSecurity {
  /** One pattern of an {@code authorizationEntry}, with the groups that have each right. */
  private record Grant(
      Node node, String pattern, boolean isTopic, Map<Right, List<String>> groups) {
    boolean isFor(Set<String> usersGroups, Right right) {
      return groups.getOrDefault(right, List.of()).stream()
          .anyMatch(group -> group.equals(Accounts.EVERYBODY) || usersGroups.contains(group));
    }
  }

  private final Node broker;
  private final Conversion out;
  private final Accounts accounts;
  private final List<Grant> grants = new ArrayList<>();

  ClassicSecurity(Node broker, Conversion out) {
    this.broker = broker;
    this.out = out;
    this.accounts = new Accounts(out);
  }

  /** Call it once the virtual topics are known. */
  Accounts convert(Accounts.LoginFiles files) {
    List<Node> logins =
        broker.all("plugins").stream()
            .flatMap(plugins -> plugins.children().stream())
            .filter(plugin -> plugin.name().contains("Authentication"))
            .toList();
    // Even a plugin that cannot be converted means that the broker is not open to all.
    logins.forEach(accounts::requireLogin);
    out.each(broker.all("plugins", "simpleAuthenticationPlugin"), this::convertUsers);
    // Classic asks each of several plugins, which one JAAS entry cannot do.
    boolean keepsModules = files.passwords().isEmpty() && logins.size() == 1;
    out.each(
        broker.all("plugins", "jaasAuthenticationPlugin"),
        jaas -> {
          if (!keepsModules
              || !accounts.useJaas(jaas, jaas.text("configuration", "activemq-domain"))) {
            out.noteWhole(Level.ASSUMED, jaas, "Its users are those of --users and --groups.");
          }
        });
    accounts.addUsers(broker, files);
    List<Node> authorizers = broker.all("plugins", "authorizationPlugin");
    authorizers.forEach(it -> it.all("map", "authorizationMap").forEach(this::readMap));
    accounts.write(
        authorizers.isEmpty() ? null : this::patterns,
        grants.stream().flatMap(it -> it.groups.values().stream()).flatMap(List::stream));
    return accounts;
  }

  private void convertUsers(Node plugin) {
    out.each(
        plugin.all("users", "authenticationUser"),
        user ->
            accounts.addUser(
                user,
                user.required("username"),
                () -> user.get("password").map(Node::exactText).orElse(""),
                user.list("groups")));
    String anonymousGroup = plugin.text("anonymousGroup", "anonymous");
    if (plugin.flag("anonymousAccessAllowed", false)) {
      accounts.allowAnonymous(anonymousGroup);
    }
  }

  private void readMap(Node map) {
    out.each(
        map.all("authorizationEntries", "authorizationEntry"),
        entry -> {
          boolean isTopic = entry.get("topic").isPresent();
          for (String name : Node.split(entry.required(isTopic ? "topic" : "queue"))) {
            String pattern = Accounts.checked(Wildcards.CLASSIC.translate(name)).toString();
            Map<Right, List<String>> groups = groupsOf(entry);
            if (isTopic && name.startsWith(Advisory.TOPIC_PREFIX)) {
              // Classic's clients must create these topics. Here only the broker does.
              addForBoth(entry, pattern, Map.of(Right.CONSUME, entry.list("read")));
            } else {
              grants.add(new Grant(entry, pattern, isTopic, groups));
            }
          }
        });
    out.each(
        map.all("defaultEntry", "authorizationEntry"), it -> addForBoth(it, ">", groupsOf(it)));
    List<Node> temporary =
        map.all("tempDestinationAuthorizationEntry", "tempDestinationAuthorizationEntry");
    if (temporary.isEmpty()) {
      addForBoth(map, Rights.TEMPORARY, Map.of(Right.SEND, List.of(Accounts.EVERYBODY)));
    }
    out.each(
        temporary, it -> addForBoth(it, Rights.TEMPORARY, Map.of(Right.SEND, it.list("write"))));
  }

  private void addForBoth(Node node, String pattern, Map<Right, List<String>> groups) {
    grants.add(new Grant(node, pattern, false, groups));
    grants.add(new Grant(node, pattern, true, groups));
  }

  private static Map<Right, List<String>> groupsOf(Node entry) {
    return Map.of(
        Right.SEND, entry.list("write"),
        Right.CONSUME, entry.list("read"),
        Right.MANAGE, entry.list("admin"));
  }

  private List<Grant> grantsOf(Set<String> groups, Right right) {
    return grants.stream().filter(grant -> grant.isFor(groups, right)).toList();
  }

  private static List<String> patternsOf(List<Grant> some) {
    return some.stream().map(Grant::pattern).toList();
  }

  private Set<String> patterns(String user, Set<String> groups, Right right) {
    List<Grant> given = grantsOf(groups, right);
    Set<String> patterns = new LinkedHashSet<>();
    for (Grant grant : given) {
      if (right == Right.MANAGE && !mayReadAndWrite(groups, grant)) {
        out.left(
            grant.node,
            "Only users who may also read and write get 'manage', since it can browse and move messages.");
        continue;
      }
      patterns.add(grant.pattern);
      List<Grant> ofOtherKind = given.stream().filter(it -> it.isTopic != grant.isTopic).toList();
      if (!Accounts.covers(patternsOf(ofOtherKind), grant.pattern)) {
        out.left(grant.node, "Its rights now cover both the queues and the topics of these names.");
      }
    }
    if (right == Right.CONSUME) {
      given.stream().filter(it -> !it.isTopic).forEach(it -> addVirtualTopic(it, patterns));
    }
    return patterns;
  }

  private boolean mayReadAndWrite(Set<String> groups, Grant grant) {
    return Stream.of(Right.SEND, Right.CONSUME)
        .allMatch(right -> Accounts.covers(patternsOf(grantsOf(groups, right)), grant.pattern));
  }

  /** Whoever reads a virtual topic's queue in Spillway needs the right for the topic too. */
  private void addVirtualTopic(Grant queues, Set<String> patterns) {
    VirtualTopics names =
        Conversion.check(Setting.VIRTUAL_TOPICS.key(), out.valueOf(Setting.VIRTUAL_TOPICS))
            .broker("server")
            .virtualTopics();
    var topic = names.topicOf(queues.pattern);
    if (topic != null) {
      if (!Accounts.covers(patterns, topic.name())) {
        patterns.add(topic.name());
        out.note(
            Level.ASSUMED,
            queues.node,
            "Its readers may consume the virtual topic too, as Spillway requires.");
      }
    } else if (!patterns.contains(">")
        && names.rules().stream()
            .anyMatch(rule -> rule.queues().overlaps(DestinationPattern.of(queues.pattern)))) {
      out.left(
          queues.node,
          "To read a virtual topic's queue, a user needs 'consume' for the topic too.");
    }
  }
}
