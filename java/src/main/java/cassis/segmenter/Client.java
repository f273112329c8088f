package cassis.segmenter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;

/** Posts JSON to one URL and nowhere else: no proxy, no redirect. Immutable. */
final class Client {
  private static final List<Integer> PASSING_STATUSES = Arrays.asList(408, 429, 502, 503, 504);
  private static final int CONNECT_MILLIS = 10_000;
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 2_000;

  private final URL url;
  private final String token;
  private final SSLSocketFactory tls;
  private final int timeoutMillis;
  private final long retryNanos;

  /** {@code token} and {@code tls} may be null. */
  Client(URL url, String token, SSLSocketFactory tls, int timeoutSeconds, int retrySeconds) {
    this.url = url;
    this.token = token;
    this.tls = tls;
    this.timeoutMillis = (int) Math.min(Integer.MAX_VALUE, timeoutSeconds * 1000L);
    this.retryNanos = TimeUnit.SECONDS.toNanos(retrySeconds);
  }

  /** Trusts the certificates of a PEM file, and no others. */
  static SSLSocketFactory trusting(Path file) throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (InputStream in = Files.newInputStream(file)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        store.setCertificateEntry("certificate" + store.size(), each);
      }
    }
    if (store.size() == 0) {
      throw new CertificateException(file + " holds no certificate");
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context.getSocketFactory();
  }

  /** The server keeps no state, so a request may be sent any number of times. */
  Map<?, ?> post(Object request, Consumer<String> warn) throws IOException, InterruptedException {
    byte[] body = Json.write(request).getBytes(UTF_8);
    long deadline = 0;
    long pause = FIRST_PAUSE_MILLIS;
    for (int attempt = 1; ; attempt++) {
      try {
        return postOnce(body);
      } catch (IOException error) {
        String cause = error instanceof Refusal ? error.getMessage() : error.toString();
        long now = System.nanoTime();
        deadline = attempt == 1 ? now + retryNanos : deadline;
        long left = TimeUnit.NANOSECONDS.toMillis(deadline - now);
        if (left <= 0 || !mayPass(error)) {
          throw new IOException(
              "no sentences from " + url + " after " + attempt + " attempt(s): " + cause, error);
        }
        if (attempt == 1) {
          warn.accept("Retrying " + url + ": " + cause);
        }
        long asked = error instanceof Refusal ? ((Refusal) error).retryAfterMillis : 0;
        long spread = ThreadLocalRandom.current().nextLong(pause / 2, pause);
        Thread.sleep(Math.min(left, asked + spread));
        pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
      }
    }
  }

  private static boolean mayPass(IOException error) {
    if (error instanceof Refusal) {
      return PASSING_STATUSES.contains(((Refusal) error).status);
    }
    return !(error.getCause() instanceof CertificateException);
  }

  private Map<?, ?> postOnce(byte[] body) throws IOException {
    HttpURLConnection connection = open();
    try (OutputStream out = connection.getOutputStream()) {
      out.write(body);
    }
    int status = connection.getResponseCode();
    if (status != HttpURLConnection.HTTP_OK) {
      throw new Refusal(status, detail(connection), connection.getHeaderFieldInt("Retry-After", 0));
    }
    return Json.readObject(read(connection.getInputStream()));
  }

  private HttpURLConnection open() throws IOException {
    HttpURLConnection connection = (HttpURLConnection) url.openConnection(Proxy.NO_PROXY);
    if (tls != null) {
      ((HttpsURLConnection) connection).setSSLSocketFactory(tls);
    }
    connection.setInstanceFollowRedirects(false);
    connection.setConnectTimeout(Math.min(CONNECT_MILLIS, timeoutMillis));
    connection.setReadTimeout(timeoutMillis);
    connection.setDoOutput(true);
    connection.setRequestProperty("Content-Type", "application/json");
    connection.setRequestProperty("Accept", "application/json");
    if (token != null) {
      connection.setRequestProperty("Authorization", "Bearer " + token);
    }
    return connection;
  }

  /** Only the server's own form is shown: another program's error page may echo the request. */
  private static String detail(HttpURLConnection connection) {
    try {
      InputStream in = connection.getErrorStream();
      Object detail = in == null ? null : Json.readObject(read(in)).get("detail");
      return detail instanceof String ? ": " + detail : "";
    } catch (IOException foreign) {
      return "";
    }
  }

  private static String read(InputStream stream) throws IOException {
    try (InputStream in = stream) {
      ByteArrayOutputStream all = new ByteArrayOutputStream();
      byte[] buffer = new byte[8192];
      for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
        all.write(buffer, 0, count);
      }
      return new String(all.toByteArray(), UTF_8);
    }
  }

  private static final class Refusal extends IOException {
    private static final long serialVersionUID = 1;
    final int status;
    final long retryAfterMillis;

    Refusal(int status, String detail, int retryAfterSeconds) {
      super("HTTP " + status + detail);
      this.status = status;
      this.retryAfterMillis = 1000L * Math.max(0, retryAfterSeconds);
    }
  }
}
