"""What a user of the library meets: its symbols, the example, the CMake function and bootstrap."""

import os
import re
import shutil
import subprocess

from harness import BUILD, SOURCE, ProgramTest, has_gpu

# What libheadroom_mpi needs of libheadroom.
FOR_MPI = {"hr_comm_fail_"}


def run(*command, **more):
    return subprocess.run(command, capture_output=True, text=True, check=False, **more)


class Project(ProgramTest):
    def test_exactly_the_public_functions_are_exported(self):
        files = (SOURCE / "include" / "headroom").rglob("*.h")
        headers = "".join(p.read_text() for p in files if p.name != "mpi.h")
        declared = set(re.findall(r"^HR_API [^(;]*?(hr_\w+)[(;]", headers, re.MULTILINE))
        symbols = run("nm", "-D", "--defined-only", BUILD / "lib" / "libheadroom.so").stdout
        exported = {line.split()[-1] for line in symbols.splitlines()}
        self.assertIn("hr_launch", declared)
        self.assertEqual({s for s in exported if not s.startswith("__")}, declared | FOR_MPI)

    def test_the_library_needs_no_gpu_or_mpi_to_load(self):
        needed = run("readelf", "-d", BUILD / "lib" / "libheadroom.so").stdout
        self.assertIn("libc.so", needed)
        self.assertNotRegex(needed, "libcuda|libmpi|libnvidia")

    def test_the_example_gives_the_same_digits_on_every_device(self):
        answers = set()
        for device in ["cpu", "debug"] + ["cuda:0"] * has_gpu():
            done = run(BUILD / "bin" / "heat", device)
            self.assertEqual(done.returncode, 0, done.stderr)
            answers.add(done.stdout.split(": ")[1])
        self.assertEqual(len(answers), 1)

    def test_a_users_project_builds_its_own_kernels(self):
        """The CMake lines are those of the guide."""
        guide = (SOURCE / "docs" / "kernels.md").read_text()
        shutil.copytree(SOURCE / "examples" / "heat", self.folder / "my code")
        project = self.folder / "my code"
        (project / "headroom").symlink_to(SOURCE)
        (project / "CMakeLists.txt").write_text(re.search(r"```cmake\n(.*?)```", guide, re.S)[1])
        for command in [
            ["cmake", "-B", "b"],
            ["cmake", "--build", "b", "-j2"],
            ["b/heat", "debug"],
        ]:
            done = run(*command, cwd=project)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)

    def test_bootstrap_names_what_it_may_not_install(self):
        env = {
            **os.environ,
            "HEADROOM_NO_INSTALL": "1",
            "CFLAGS": "-nostdinc",
            "CMAKE_PREFIX_PATH": "",
        }
        done = run(SOURCE / "bootstrap", "build", env=env)
        self.assertEqual(done.returncode, 5)
        self.assertIn("libhwloc-dev libjansson-dev", done.stderr)
        self.assertIn("module load", done.stderr)
        self.assertEqual(run(SOURCE / "bootstrap", "frobnicate").returncode, 2)
