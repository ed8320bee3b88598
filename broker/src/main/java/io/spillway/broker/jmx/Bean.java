package io.spillway.broker.jmx;

import static java.util.Objects.requireNonNull;

import io.spillway.admin.AdminException;
import io.spillway.link.AdminErrors;
import io.spillway.link.BrokerException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.management.AttributeNotFoundException;
import javax.management.MBeanException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.ReflectionException;
import javax.management.StandardMBean;

/** Adapts a bean to JMX clients, which lack Spillway's classes and show raw signatures. */
abstract class Bean extends StandardMBean {
  private static final Map<String, List<String>> PARAMETERS =
      Map.ofEntries(
          Map.entry("queues", List.of("contains", "offset", "limit")),
          Map.entry("showQueue", List.of("queueId")),
          Map.entry("jobs", List.of("selector", "from", "limit")),
          Map.entry("cancelJob", List.of("jobId")),
          Map.entry("cancelJobs", List.of("selector")),
          Map.entry("closeConnection", List.of("connectionId")),
          Map.entry("decide", List.of("xid", "commit")),
          Map.entry("forget", List.of("xid")),
          Map.entry("backup", List.of("directory")),
          Map.entry("browse", List.of("selector", "from", "limit")),
          Map.entry("find", List.of("messageId")),
          Map.entry("purge", List.of("selector")),
          Map.entry("move", List.of("selector", "toQueue")),
          Map.entry("retry", List.of("selector")));

  Bean(Class<?> type) {
    super(type, true);
  }

  @Override
  protected String getParameterName(
      MBeanOperationInfo operation, MBeanParameterInfo parameter, int place) {
    return requireNonNull(PARAMETERS.get(operation.getName())).get(place);
  }

  @Override
  public Object invoke(String operation, Object[] arguments, String[] signature)
      throws MBeanException, ReflectionException {
    if (arguments != null && Arrays.asList(arguments).contains(null)) {
      throw new IllegalArgumentException("No argument may be null. Give an empty string for none.");
    }
    try {
      return super.invoke(operation, arguments, signature);
    } catch (AdminException e) {
      throw plain(e);
    }
  }

  @Override
  public Object getAttribute(String attribute)
      throws AttributeNotFoundException, MBeanException, ReflectionException {
    try {
      return super.getAttribute(attribute);
    } catch (AdminException | BrokerException e) {
      throw plain(AdminErrors.from(e));
    }
  }

  /** The result has no cause, since the client could not load that class either. */
  private static RuntimeException plain(AdminException failure) {
    return switch (failure.reason()) {
      case BAD_REQUEST, NOT_FOUND -> new IllegalArgumentException(failure.getMessage());
      case FORBIDDEN, CONFLICT, UNAVAILABLE -> new IllegalStateException(failure.getMessage());
    };
  }
}
