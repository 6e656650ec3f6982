package kubernetes_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	batch "k8s.io/api/batch/v1"
	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
)

func TestKubernetes(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "The manifests")
}

const top = "../../../.."

func read(path ...string) string {
	GinkgoHelper()
	text, err := os.ReadFile(filepath.Join(path...))
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}

// decode refuses a kind, a field or a value that the API's types do not have.
func decode(text string) (runtime.Object, error) {
	scheme := runtime.NewScheme()
	Expect(batch.AddToScheme(scheme)).To(Succeed())
	Expect(core.AddToScheme(scheme)).To(Succeed())
	object, _, err := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer().Decode([]byte(text), nil, nil)
	return object, err
}

func manifest[T runtime.Object](name string) T {
	GinkgoHelper()
	object, err := decode(read(name))
	Expect(err).NotTo(HaveOccurred())
	return object.(T)
}

// standIn runs a pod's command here, with a folder under root in the place of each volume.
func standIn(root string, pod core.PodSpec, index int32) {
	GinkgoHelper()
	c := pod.Containers[0]
	var swaps []string
	for _, mount := range c.VolumeMounts {
		Expect(pod.Volumes).To(ContainElement(HaveField("Name", mount.Name)))
		swaps = append(swaps, mount.MountPath, filepath.Join(root, mount.Name))
	}
	for _, variable := range c.Env {
		Expect(variable.ValueFrom.FieldRef.FieldPath).To(Equal("metadata.annotations['" + batch.JobCompletionIndexAnnotation + "']"))
		swaps = append(swaps, "$("+variable.Name+")", fmt.Sprint(index))
	}
	here, command := strings.NewReplacer(swaps...), exec.Command(filepath.Join(root, "mqesim"))
	for _, argument := range c.Args {
		command.Args = append(command.Args, here.Replace(argument))
	}
	command.Dir, command.Stderr = here.Replace(c.WorkingDir), GinkgoWriter
	Expect(command.Run()).To(Succeed())
}

var _ = Describe("The manifests", func() {
	It("are of the API's types, and agree with each other", func() {
		shards, merge, claim := manifest[*batch.Job]("shards.yaml"), manifest[*batch.Job]("merge.yaml"), manifest[*core.PersistentVolumeClaim]("volume.yaml")
		Expect(*shards.Spec.CompletionMode).To(Equal(batch.IndexedCompletion))
		Expect(shards.Spec.PodFailurePolicy.Rules).To(HaveExactElements(
			And(HaveField("Action", batch.PodFailurePolicyActionIgnore), HaveField("OnPodConditions", ConsistOf(HaveField("Type", core.DisruptionTarget)))),
			And(HaveField("Action", batch.PodFailurePolicyActionFailJob), HaveField("OnExitCodes.Operator", batch.PodFailurePolicyOnExitCodesOpIn))))
		Expect(claim.Spec.AccessModes).To(ConsistOf(core.ReadWriteMany))
		for _, pod := range []core.PodSpec{shards.Spec.Template.Spec, merge.Spec.Template.Spec} {
			Expect(pod.RestartPolicy).To(Equal(core.RestartPolicyNever))
			Expect(pod.Volumes[len(pod.Volumes)-1].PersistentVolumeClaim.ClaimName).To(Equal(claim.Name))
			Expect(read("Containerfile")).To(ContainSubstring("\nUSER %[1]d:%[1]d\n", *pod.SecurityContext.FSGroup))
		}
	})

	It("would not be, with a misspelt field", func() {
		_, err := decode(strings.Replace(read("shards.yaml"), "completions:", "completion:", 1))
		Expect(err).To(MatchError(ContainSubstring("unknown field")))
	})

	It("have commands that give the result of one machine", func() {
		root := GinkgoT().TempDir()
		program, scenario := filepath.Join(root, "mqesim"), filepath.Join(root, "scenario")
		Expect(read("Containerfile")).To(And(
			ContainSubstring("FROM golang:"+regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(top, "go.mod"))[1]+" "),
			ContainSubstring("RUN CGO_ENABLED=0 go build -trimpath -o /mqesim ./cmd/mqesim\n")))
		build := exec.Command("go", "build", "-o", program, "./cmd/mqesim")
		build.Dir, build.Stderr = top, GinkgoWriter
		Expect(build.Run()).To(Succeed())
		Expect(os.Mkdir(scenario, 0o700)).To(Succeed())
		Expect(os.Mkdir(filepath.Join(root, "results"), 0o700)).To(Succeed())
		Expect(os.WriteFile(filepath.Join(scenario, "hub.toml"), []byte(`qmgr = [{ name = "Hub", queues = [{ name = "Q" }] }]
flow = [{ name = "f", from = "Hub", to = "Q", until = "1m", arrivals = "poisson" }]
study = { seeds = 10, vary = { "flow.f.size" = [10, 1000] } }`), 0o600)).To(Succeed())

		shards := manifest[*batch.Job]("shards.yaml")
		for index := range *shards.Spec.Completions {
			standIn(root, shards.Spec.Template.Spec, index)
		}
		standIn(root, manifest[*batch.Job]("merge.yaml").Spec.Template.Spec, 0)
		plain := exec.Command(program, "study", "hub.toml", "--json", "-")
		plain.Dir = scenario
		Expect(plain.Output()).To(BeEquivalentTo(read(root, "results", "result.json")))
	})
})
