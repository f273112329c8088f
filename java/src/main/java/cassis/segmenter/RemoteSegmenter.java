package cassis.segmenter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.GeneralSecurityException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.uima.UimaContext;
import org.apache.uima.analysis_component.CasAnnotator_ImplBase;
import org.apache.uima.analysis_engine.AnalysisEngineProcessException;
import org.apache.uima.cas.CAS;
import org.apache.uima.fit.descriptor.ConfigurationParameter;
import org.apache.uima.fit.descriptor.TypeCapability;
import org.apache.uima.resource.ResourceInitializationException;
import org.apache.uima.util.Level;

/**
 * Adds Sentence and NonSentence annotations by asking a {@code cassis-segment serve} process.
 *
 * <p>The fields declare the parameters to uimaFIT. They are filled here and not by injection, so
 * that the class also runs where there is no uimaFIT. No state changes after initialisation.
 */
@TypeCapability(outputs = "cassis.segmenter.type.NonSentence")
public class RemoteSegmenter extends CasAnnotator_ImplBase {
  private static final String TOKEN_VARIABLE = "CASSIS_SEGMENT_TOKEN";

  /** Where the server listens. The default is {@code http://127.0.0.1:8080}. */
  public static final String PARAM_SERVER_URL = "ServerUrl";

  @ConfigurationParameter(name = PARAM_SERVER_URL, mandatory = false)
  private String serverUrl;

  /** A file with the bearer token, in place of the variable {@code CASSIS_SEGMENT_TOKEN}. */
  public static final String PARAM_TOKEN_FILE = "TokenFile";

  @ConfigurationParameter(name = PARAM_TOKEN_FILE, mandatory = false)
  private String tokenFile;

  /** A PEM file of certificates to trust, in place of the JVM's. */
  public static final String PARAM_CERTIFICATE_FILE = "CertificateFile";

  @ConfigurationParameter(name = PARAM_CERTIFICATE_FILE, mandatory = false)
  private String certificateFile;

  /** How long to wait for one reply. The default is 120. */
  public static final String PARAM_TIMEOUT_SECONDS = "TimeoutSeconds";

  @ConfigurationParameter(name = PARAM_TIMEOUT_SECONDS, mandatory = false)
  private int timeoutSeconds;

  /** How long to go on trying after a document's first failure. The default is 60. */
  public static final String PARAM_RETRY_SECONDS = "RetrySeconds";

  @ConfigurationParameter(name = PARAM_RETRY_SECONDS, mandatory = false)
  private int retrySeconds;

  /** auto, ctakes, dkpro or both. */
  public static final String PARAM_PROFILE = "Profile";

  @ConfigurationParameter(name = PARAM_PROFILE, mandatory = false)
  private String profile;

  /** A sentence type in place of the profile's. */
  public static final String PARAM_SENTENCE_TYPE = "SentenceType";

  @ConfigurationParameter(name = PARAM_SENTENCE_TYPE, mandatory = false)
  private String sentenceType;

  /** The views to annotate. The default is a mapped view, or else the one with the note. */
  public static final String PARAM_VIEWS = "Views";

  @ConfigurationParameter(name = PARAM_VIEWS, mandatory = false)
  private List<String> views;

  /** The ids of cTAKES Segments that get no sentences. */
  public static final String PARAM_SEGMENTS_TO_SKIP = "SegmentsToSkip";

  @ConfigurationParameter(name = PARAM_SEGMENTS_TO_SKIP, mandatory = false)
  private List<String> segmentsToSkip;

  /** rows also covers table rows with sentences; exclude does not. */
  public static final String PARAM_TABLES = "Tables";

  @ConfigurationParameter(name = PARAM_TABLES, mandatory = false)
  private String tables;

  /** For sentences already there: replace, keep or fail. */
  public static final String PARAM_EXISTING = "Existing";

  @ConfigurationParameter(name = PARAM_EXISTING, mandatory = false)
  private String existing;

  /** Whether to write NonSentence. The default is true. */
  public static final String PARAM_NON_SENTENCES = "NonSentences";

  @ConfigurationParameter(name = PARAM_NON_SENTENCES, mandatory = false)
  private boolean nonSentences;

  private Client client;

  @Override
  public void initialize(UimaContext context) throws ResourceInitializationException {
    super.initialize(context);
    try {
      read(new Parameters(context));
      client = newClient();
    } catch (IOException | GeneralSecurityException | IllegalArgumentException error) {
      throw new ResourceInitializationException(error);
    }
  }

  private void read(Parameters given) {
    serverUrl = given.get(PARAM_SERVER_URL, String.class, "http://127.0.0.1:8080");
    tokenFile = given.text(PARAM_TOKEN_FILE);
    certificateFile = given.text(PARAM_CERTIFICATE_FILE);
    timeoutSeconds = given.atLeast(1, PARAM_TIMEOUT_SECONDS, 120);
    retrySeconds = given.atLeast(0, PARAM_RETRY_SECONDS, 60);
    profile = given.text(PARAM_PROFILE);
    sentenceType = given.text(PARAM_SENTENCE_TYPE);
    views = given.list(PARAM_VIEWS);
    segmentsToSkip = given.list(PARAM_SEGMENTS_TO_SKIP);
    tables = given.text(PARAM_TABLES);
    existing = given.text(PARAM_EXISTING);
    nonSentences = given.get(PARAM_NON_SENTENCES, Boolean.class, true);
  }

  private Client newClient() throws IOException, GeneralSecurityException {
    if (!serverUrl.matches("https?://[^/@?#\\s]+(/[^?#\\s]*)?")) {
      throw new IllegalArgumentException("ServerUrl must be like http://HOST:PORT, or https");
    }
    if (certificateFile != null && !serverUrl.startsWith("https:")) {
      throw new IllegalArgumentException("CertificateFile needs a ServerUrl with https");
    }
    URL url = URI.create(serverUrl.replaceAll("/+$", "") + "/v1/edits").toURL();
    return new Client(
        url,
        token(),
        certificateFile == null ? null : Client.trusting(Paths.get(certificateFile)),
        timeoutSeconds,
        retrySeconds);
  }

  private String token() throws IOException {
    String given =
        tokenFile == null
            ? System.getenv().getOrDefault(TOKEN_VARIABLE, "")
            : new String(Files.readAllBytes(Paths.get(tokenFile)), UTF_8);
    String token = given.replace("\uFEFF", "").trim();
    if (token.isEmpty() && tokenFile == null) {
      return null;
    }
    if (!token.matches("[!-~]+")) {
      throw new IllegalArgumentException("the token must be one word of printable ASCII");
    }
    return token;
  }

  @Override
  public void process(CAS cas) throws AnalysisEngineProcessException {
    boolean mapped = views.isEmpty() && !CAS.NAME_DEFAULT_SOFA.equals(cas.getViewName());
    List<String> wanted = mapped ? Collections.singletonList(cas.getViewName()) : views;
    Outline outline = new Outline(cas, wanted);
    Map<String, Object> request = outline.toJson(sentenceType);
    request.put("options", options(wanted));
    try {
      Edit.readAll(client.post(request, this::warn), outline).forEach(Edit::apply);
    } catch (IOException error) {
      throw new Failure(error.getMessage(), error);
    } catch (InterruptedException error) {
      Thread.currentThread().interrupt();
      throw new Failure("interrupted while waiting for " + serverUrl, error);
    }
  }

  /** The server checks them, and has the defaults. */
  private Map<String, Object> options(List<String> wanted) {
    Map<String, Object> options = new LinkedHashMap<>();
    options.put("profile", profile);
    options.put("sentence_type", sentenceType);
    options.put("view", wanted);
    options.put("skip_segment", segmentsToSkip);
    options.put("tables", tables);
    options.put("existing", existing);
    options.put("non_sentences", nonSentences);
    options.values().removeIf(Objects::isNull);
    return options;
  }

  private void warn(String message) {
    getContext().getLogger().log(Level.WARNING, message);
  }

  /** UIMA's own exceptions take their messages only from resource bundles. */
  private static final class Failure extends AnalysisEngineProcessException {
    private static final long serialVersionUID = 1;
    private final String message;

    Failure(String message, Throwable cause) {
      super(cause);
      this.message = "cassis-segment: " + message;
    }

    @Override
    public String getLocalizedMessage(Locale locale) {
      return message;
    }
  }
}
