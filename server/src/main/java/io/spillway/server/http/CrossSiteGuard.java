package io.spillway.server.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.NetUtil;
import io.spillway.config.PortSettings.ClientCertificates;
import io.spillway.config.Printable;
import io.spillway.protocol.ListenerPlan;
import java.net.InetAddress;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps other sites' pages from using an operator's browser against the broker. */
final class CrossSiteGuard {
  private static final Pattern AUTHORITY =
      Pattern.compile("(?:\\[([\\p{XDigit}:.]++)]|([\\w.-]++))(?::\\d{1,5})?");

  private final Set<String> names = new HashSet<>();
  private final boolean loopbackOnly;
  private final boolean needsCertificate;

  CrossSiteGuard(ListenerPlan plan) {
    names.add("localhost");
    names.add(plan.settings().main().host().toLowerCase(Locale.ROOT));
    plan.settings().httpHostNames().forEach(name -> names.add(name.toLowerCase(Locale.ROOT)));
    loopbackOnly = plan.main().address().isLoopbackAddress();
    needsCertificate = plan.settings().main().clientCertificates() == ClientCertificates.REQUIRED;
  }

  /** Refuses a caller who may use nothing but the probes. */
  void checkCaller(Request request) {
    if (needsCertificate && !request.certified()) {
      throw new HttpError(HttpResponseStatus.FORBIDDEN, "This server needs a client certificate.");
    }
    checkHost(request);
  }

  /** Stops DNS rebinding: a site that points its own name at this broker could read it. */
  void checkHost(Request request) {
    String host = request.header("Host");
    Matcher parts = AUTHORITY.matcher(host == null ? "" : host);
    if (!parts.matches()) {
      throw HttpError.badRequest("A request needs a Host header, of the form NAME or NAME:PORT.");
    }
    String name = parts.group(parts.group(1) != null ? 1 : 2).toLowerCase(Locale.ROOT);
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(name);
    if (!names.contains(name)
        && (literal == null || (loopbackOnly && !literal.isLoopbackAddress()))) {
      throw new HttpError(
          HttpResponseStatus.FORBIDDEN,
          "This broker does not answer to the host %s. If that is one of its names, add it to httpHostNames."
              .formatted(Printable.quote(name)));
    }
  }

  /** A browser sends its login with a write from any page, so the write must come from ours. */
  void checkWrite(Request request) {
    if (isCrossSite(request)) {
      throw new HttpError(
          HttpResponseStatus.FORBIDDEN, "A page from another site may not change this broker.");
    }
    // No form can send this type, and a script elsewhere fails the CORS preflight.
    String type = request.header("Content-Type");
    if (type == null || !type.split(";", 2)[0].strip().equalsIgnoreCase("application/json")) {
      throw new HttpError(
          HttpResponseStatus.UNSUPPORTED_MEDIA_TYPE,
          "An action needs the header 'Content-Type: application/json'.");
    }
  }

  private static boolean isCrossSite(Request request) {
    String site = request.header("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin");
    }
    // Browsers send only this one over plain HTTP. A proxy may have changed the scheme.
    String origin = request.header("Origin");
    return origin != null
        && !origin.replaceFirst("^https?://", "").equalsIgnoreCase(request.header("Host"));
  }
}
