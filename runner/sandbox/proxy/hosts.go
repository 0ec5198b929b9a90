package proxy

// registryHosts are the public package registries, and the hosts from which they and their toolchains are downloaded.
// github.com also accepts pushes, so only its download hosts are listed.
const registryHosts = "" +
	// JavaScript
	"registry.npmjs.org registry.npmjs.com registry.yarnpkg.com repo.yarnpkg.com nodejs.org jsr.io npm.jsr.io deno.land " +
	// Python
	"pypi.org pypi.python.org files.pythonhosted.org conda.anaconda.org repo.anaconda.com releases.astral.sh " +
	// Go. The module proxy redirects large downloads to storage.googleapis.com.
	"proxy.golang.org sum.golang.org vuln.go.dev go.dev dl.google.com storage.googleapis.com " +
	// Rust
	"crates.io index.crates.io static.crates.io static.rust-lang.org " +
	// JVM
	"repo.maven.apache.org repo1.maven.org maven.google.com plugins.gradle.org plugins-artifacts.gradle.org " +
	"services.gradle.org downloads.gradle.org repo.clojars.org repo.scala-sbt.org " +
	// Ruby, PHP and .NET
	"rubygems.org index.rubygems.org packagist.org repo.packagist.org api.nuget.org globalcdn.nuget.org " +
	// Elixir, Dart, Haskell, Swift, Perl, R and Julia
	"repo.hex.pm builds.hex.pm pub.dev hackage.haskell.org cdn.cocoapods.org www.cpan.org cpan.metacpan.org " +
	"cran.r-project.org cloud.r-project.org pkg.julialang.org *.pkg.julialang.org storage.julialang.net " +
	// Terraform
	"registry.terraform.io releases.hashicorp.com registry.opentofu.org " +
	// GitHub
	"codeload.github.com raw.githubusercontent.com objects.githubusercontent.com release-assets.githubusercontent.com"

// telemetryHosts receive the telemetry and the update checks of agent CLIs and build tools, which all work without them.
const telemetryHosts = "" +
	"statsig.anthropic.com downloads.claude.ai ab.chatgpt.com play.googleapis.com " +
	"statsig.com *.statsig.com statsigapi.net featuregates.org featureassets.org prodregistryv2.org cdn.growthbook.io " +
	"*.ingest.sentry.io *.ingest.us.sentry.io *.ingest.de.sentry.io " +
	"*.logs.datadoghq.com *.logs.us5.datadoghq.com browser-intake-datadoghq.com browser-intake-us5-datadoghq.com " +
	"api.segment.io *.i.posthog.com api.honeycomb.io as.atlassian.com " +
	"copilot-telemetry.githubusercontent.com telemetry.individual.githubcopilot.com " +
	"telemetry.business.githubcopilot.com telemetry.enterprise.githubcopilot.com default.exp-tas.com " +
	"*.events.data.microsoft.com dc.services.visualstudio.com *.applicationinsights.azure.com " +
	"telemetry.go.dev telemetry.nextjs.org telemetry.vercel.com telemetry.astro.build telemetry.nuxt.com " +
	"checkpoint.prisma.io checkpoint-api.hashicorp.com scarf.sh *.scarf.sh"
