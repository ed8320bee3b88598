package io.spillway.protocol.amqp;

import static java.util.Objects.requireNonNullElse;

import io.spillway.config.Printable;
import io.spillway.link.BrokerException;
import io.spillway.link.BrokerException.Reason;
import io.spillway.link.ConsumerSpec;
import io.spillway.link.HostBroker;
import io.spillway.link.HostLink;
import io.spillway.message.Address;
import io.spillway.protocol.StateAccount;
import io.spillway.protocol.amqp.message.Addresses;
import io.spillway.protocol.foreign.Names;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.types.DescribedType;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Outcome;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.jspecify.annotations.Nullable;

/**
 * What the source of a client's attach asks for.
 *
 * @param browses whether it wants copies of a queue's messages
 * @param answer the source as the server will serve it
 */
record SourceTerms(ConsumerSpec spec, boolean browses, Source answer) {
  private static final Symbol COPY = Symbol.valueOf("copy");
  private static final Symbol SELECTOR = Symbol.valueOf("apache.org:selector-filter:string");
  private static final Symbol NO_LOCAL = Symbol.valueOf("apache.org:no-local-filter:list");
  private static final UnsignedLong SELECTOR_CODE = UnsignedLong.valueOf(0x468c_0000_0004L);
  private static final UnsignedLong NO_LOCAL_CODE = UnsignedLong.valueOf(0x468c_0000_0003L);

  /**
   * The links to one shared subscription need names of their own, and so add a suffix after this.
   */
  private static final char NAME_SEPARATOR = '|';

  /** A source's filters, and what the answer says of them. */
  private record Filters(@Nullable String selector, boolean noLocal, Map<Symbol, Object> applied) {
    static Filters of(@Nullable Map<Symbol, Object> asked) {
      Map<Symbol, Object> applied = new LinkedHashMap<>();
      String selector = null;
      boolean noLocal = false;
      for (var filter : requireNonNullElse(asked, Map.<Symbol, Object>of()).entrySet()) {
        if (!(filter.getValue() instanceof DescribedType value)) {
          throw unsupported(filter.getKey());
        }
        if (is(value, SELECTOR, SELECTOR_CODE) && value.getDescribed() instanceof String text) {
          selector = both(selector, text);
          applied.put(filter.getKey(), value);
        } else if (is(value, NO_LOCAL, NO_LOCAL_CODE)) {
          noLocal = true;
          applied.put(filter.getKey(), new UnknownDescribedType(value.getDescriptor(), List.of()));
        } else {
          throw unsupported(filter.getKey());
        }
      }
      return new Filters(selector, noLocal, applied);
    }
  }

  /** Reads a source, whose address has been resolved. */
  static SourceTerms of(String linkName, Source asked, Address address) {
    Filters filters = Filters.of(asked.getFilter());
    boolean noLocal = !address.isQueue() && filters.noLocal();
    boolean durable = !address.isQueue() && asked.getDurable() != TerminusDurability.NONE;
    boolean shared =
        !address.isQueue() && Capabilities.has(asked.getCapabilities(), Capabilities.SHARED);
    boolean global = shared && Capabilities.has(asked.getCapabilities(), Capabilities.GLOBAL);
    String name = shared ? withoutSuffix(linkName) : linkName;
    var spec =
        new ConsumerSpec(
            address,
            filters.selector(),
            noLocal,
            durable || shared ? Names.checkedSubscription(name) : null,
            durable,
            shared,
            global);
    boolean browses = address.isQueue() && COPY.equals(asked.getDistributionMode());
    Source answer = describe(spec).setFilter(filters.applied());
    answer.setDynamic(asked.isDynamic()).setDefaultOutcome(defaultOutcomeOf(asked));
    answer.setAddress(asked.isDynamic() ? Addresses.format(address) : asked.getAddress());
    return new SourceTerms(spec, browses, browses ? answer.setDistributionMode(COPY) : answer);
  }

  /** Finds the durable subscription that an attach with no source asks for by its link's name. */
  static SourceTerms resuming(Attach attach, ServedClient client) {
    boolean global = Capabilities.has(attach.getDesiredCapabilities(), Capabilities.GLOBAL);
    if (!global) {
      client.claimClientId();
    }
    HostLink link = client.context().link();
    String name = attach.getName();
    ConsumerSpec spec = link.findDurable(name, global);
    spec = spec != null ? spec : link.findDurable(withoutSuffix(name), global);
    if (spec == null || (!spec.shared() && !name.equals(spec.subscriptionName()))) {
      throw new BrokerException(
          Reason.INVALID_DESTINATION,
          "There is no durable subscription " + Printable.quote(withoutSuffix(name)) + ".");
    }
    Map<Symbol, Object> filters = new LinkedHashMap<>();
    if (spec.selector() != null) {
      filters.put(
          Symbol.valueOf("jms-selector"), new UnknownDescribedType(SELECTOR_CODE, spec.selector()));
    }
    if (spec.noLocal()) {
      filters.put(Symbol.valueOf("no-local"), new UnknownDescribedType(NO_LOCAL_CODE, List.of()));
    }
    Source answer = describe(spec).setFilter(filters.isEmpty() ? null : filters);
    return new SourceTerms(spec, false, answer.setAddress(Addresses.format(spec.source())));
  }

  private static boolean is(DescribedType filter, Symbol name, UnsignedLong code) {
    return name.equals(filter.getDescriptor()) || code.equals(filter.getDescriptor());
  }

  private static @Nullable String both(@Nullable String selector, String another) {
    if (another.isBlank()) {
      return selector;
    }
    return selector == null ? another : "(" + selector + ") AND (" + another + ")";
  }

  /**
   * Few clients check which filters the answer has, so they would get what they did not ask for.
   */
  private static BrokerException unsupported(@Nullable Symbol filter) {
    return new BrokerException(
        Reason.INVALID_SELECTOR,
        "The filter %s is not supported. Spillway has %s and %s."
            .formatted(Printable.quote("" + filter), SELECTOR, NO_LOCAL));
  }

  private static String withoutSuffix(String linkName) {
    int separator = linkName.indexOf(NAME_SEPARATOR);
    return separator < 0 ? linkName : linkName.substring(0, separator);
  }

  private static Outcome defaultOutcomeOf(Source asked) {
    Outcome given = asked.getDefaultOutcome();
    return given instanceof Accepted || given instanceof Released
        ? given
        : new Modified(true, false);
  }

  private static Source describe(ConsumerSpec spec) {
    List<Symbol> capabilities = new ArrayList<>(List.of(Capabilities.of(spec.source().kind())));
    if (spec.shared()) {
      capabilities.add(Capabilities.SHARED);
    }
    if (spec.global()) {
      capabilities.add(Capabilities.GLOBAL);
    }
    return new Source()
        .setCapabilities(capabilities.toArray(Symbol[]::new))
        .setDurable(spec.durable() ? TerminusDurability.UNSETTLED_STATE : TerminusDurability.NONE)
        .setExpiryPolicy(
            spec.durable() ? TerminusExpiryPolicy.NEVER : TerminusExpiryPolicy.LINK_DETACH)
        .setDefaultOutcome(new Modified(true, false))
        .setOutcomes(
            Accepted.DESCRIPTOR_SYMBOL,
            Rejected.DESCRIPTOR_SYMBOL,
            Released.DESCRIPTOR_SYMBOL,
            Modified.DESCRIPTOR_SYMBOL);
  }

  /** Returns about how much heap the consumer or browser takes in the broker. */
  long heapBytes(HostBroker broker) {
    String selector = spec.selector();
    int nameLength = requireNonNullElse(spec.subscriptionName(), "").length();
    return StateAccount.CONSUMER_BYTES
        + 2L * (spec.source().name().length() + nameLength)
        + (selector == null ? 0 : broker.heapBytesOf(selector));
  }
}
